"""Records as their files spell them, laid out to be read side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from idres.base import sql
from idres.fields.gov_id import HIDDEN
from idres.fields.kit.roles import Role
from idres.matching import engine
from idres.matching.model import Model
from idres.merging import plan
from idres.store import files, runs, saving

Signal = dict[str, Any]  # label, verdict, words, weight, and the two values a and b

_NAME = (Role.FIRST_NAME, Role.MIDDLE_NAME, Role.LAST_NAME, Role.SUFFIX)
# What a person is shown by: the roles behind each line, and the signals that judge it.
_FIELDS: dict[str, tuple[tuple[Role, ...], tuple[str, ...]]] = {
    "Name": (
        (Role.FULL_NAME, Role.PREFERRED_NAME),
        ("Surname", "First name", "First initial", "Middle name", "Suffix"),
    ),
    "Email": ((Role.EMAIL,), ("Email",)),
    "Phone": ((Role.PHONE,), ("Phone",)),
    "Birth date": ((Role.DOB, Role.DOB_YEAR), ("Birth date",)),
    "Government id": ((Role.GOV_ID,), ("Government id",)),
    "Gender": ((Role.GENDER,), ("Gender",)),
    "Hire date or tenure": ((Role.HIRE_DATE, Role.HIRE_YEAR, Role.TENURE), ("Hire date", "Tenure")),
    "Address": (
        (Role.STREET, Role.CITY, Role.POSTCODE, Role.REGION),
        ("Street", "Postcode", "City", "State or region"),
    ),
    "Client": ((Role.CLIENT,), ("Client",)),
    "Dates worked": ((Role.ASSIGNMENT_START, Role.ASSIGNMENT_END, Role.WORK_DATE), ("Assignment",)),
    "Department": ((Role.DEPARTMENT,), ("Department",)),
    "Job title": ((Role.TITLE,), ("Job title",)),
    "Work location": ((Role.LOCATION,), ("Work location",)),
    "Manager": ((Role.MANAGER_NAME, Role.MANAGER_EMAIL), ("Manager",)),
}


@dataclass(frozen=True)
class Record:
    record_id: int
    person: int
    label: str  # 'payroll 00417', or 'survey row 12'
    active: bool
    is_company: bool
    fields: dict[str, list[str]]


@dataclass(frozen=True)
class Line:
    field: str
    left: str
    right: str
    verdict: str  # agrees, close, differs, or empty where there is nothing to compare


def label(table: str) -> str:
    return f"{table}.source || ' ' || coalesce({table}.external_id, 'row ' || {table}.source_row)"


def of_people(con: sql.Connection, persons: Sequence[int]) -> list[Record]:
    return _load(con, f"person IN ({', '.join(map(str, persons))})")


def side_by_side(
    left: Sequence[Record], right: Sequence[Record], signals: Sequence[Signal]
) -> list[Line]:
    def joined(records: Sequence[Record], field: str) -> str:
        return "  ·  ".join(
            dict.fromkeys(v for record in records for v in record.fields.get(field, ()))
        )

    lines = []
    for field in dict.fromkeys([*_FIELDS, *(name for r in (*left, *right) for name in r.fields)]):
        judges = _FIELDS[field][1] if field in _FIELDS else (field.lower(),)
        verdicts = {signal["verdict"] for signal in signals if signal["label"] in judges}
        verdict = next((worst for worst in ("differs", "close", "agrees") if worst in verdicts), "")
        if joined(left, field) or joined(right, field):
            lines.append(Line(field, joined(left, field), joined(right, field), verdict))
    return lines


def explain(con: sql.Connection, a: int, b: int) -> list[Signal]:
    """The signals between any two records, linked or not."""
    used, last = plan.for_result(con).files, runs.last_good(con)
    if last is None:
        return []
    job = saving.as_job(saving.stored_records(con), last.recipe, list(used))
    return engine.explain(replace(job, model=Model.from_json(last.model)), a, b)


def _load(con: sql.Connection, condition: str) -> list[Record]:
    found = sql.rows(
        con,
        f"""SELECT record_id, person, {label("m")}, active, is_company, file_id, source_row
            FROM members m WHERE {condition} ORDER BY active DESC, record_id LIMIT 200""",
    )
    fields = {}
    for file in files.every(con):
        if numbers := [str(row) for *_, file_id, row in found if file_id == file.file_id]:
            for cells in sql.dicts(con, f"FROM {file.cells} WHERE row IN ({', '.join(numbers)})"):
                fields[file.file_id, cells["row"]] = _fields(file, cells)
    return [
        Record(record_id, person, name, active, is_company, fields.get((file_id, row), {}))
        for record_id, person, name, active, is_company, file_id, row in found
    ]


def _fields(file: files.StoredFile, cells: Mapping[str, Any]) -> dict[str, list[str]]:
    def values(*roles: Role) -> list[str]:
        columns = [column for role in roles for column in file.layout.having(role)]
        return [
            HIDDEN if column.hashed else cells[column.cell]
            for column in columns
            if cells[column.cell]
        ]

    fields = {name: values(*roles) for name, (roles, _) in _FIELDS.items()}
    fields["Name"] = [" ".join(values(*_NAME))] * bool(values(*_NAME)) + fields["Name"]
    for name, joint in (("Address", ", "), ("Dates worked", " to ")):
        fields[name] = [joint.join(fields[name])] * bool(fields[name])
    evidence = file.layout.having(Role.EVIDENCE)
    return fields | {column.name: [cells[column.cell]] for column in evidence if cells[column.cell]}
