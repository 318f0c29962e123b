"""From a file's columns to features: which reader each role has."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idres.base.features import TAG, Feature
from idres.fields import email, employee_id, gov_id, phone
from idres.fields.kit import dates, text
from idres.fields.kit.cells import Cells
from idres.fields.kit.roles import Role
from idres.intake.layout import Column, Layout
from idres.recipe import Rule, Source

_READERS: dict[str, tuple[Role, Callable[[str], str]]] = {
    "emails": (Role.EMAIL, email.personal),
    "phones": (Role.PHONE, phone.phone),
    "gov_ids": (Role.GOV_ID, gov_id.whole),
    "gov_tails": (Role.GOV_ID, gov_id.tail),
    "genders": (Role.GENDER, text.gender),
    "postcodes": (Role.POSTCODE, text.postcode),
    "cities": (Role.CITY, text.key),
    "regions": (Role.REGION, text.key),
    "departments": (Role.DEPARTMENT, text.key),
    "titles": (Role.TITLE, text.key),
    "locations": (Role.LOCATION, text.key),
    "clients": (Role.CLIENT, text.key),
    "managers": (Role.MANAGER_NAME, text.name_words),
}
_WEEK = 6  # a timesheet's date is the last of the days that it covers
_OPEN_ENDED = "2099-12-31"


def columns_for(rule: Rule, source: Source, layout: Layout) -> list[Column]:
    """The source's columns for a rule, by header, output name or role. Empty if it lacks any."""
    if rule.sources and source.name not in rule.sources:
        return []

    def find(name: str) -> Column | None:
        labels: list[Callable[[Column], str]] = [
            lambda column: column.name,
            lambda column: source.column(column.name).output or "",
            lambda column: column.role,
        ]
        wanted = text.compact(name)
        return next(
            (c for f in labels for c in layout.columns if text.compact(f(c)) == wanted), None
        )

    found = [find(name) for name in rule.columns_in.get(source.name, rule.columns)]
    return [column for column in found if column] if all(found) else []


def comparable(column: Column) -> str:
    """A cell without the differences of case, spacing and format that mean nothing."""
    cell = column.cell
    if column.hashed:
        return gov_id.tail(cell)
    if column.is_date:
        return f"CASE WHEN ({text.real(cell)}) IS NOT NULL THEN {column.shown()} END"
    readers: dict[Role, Callable[[str], str]] = {
        Role.PHONE: phone.phone,
        Role.POSTCODE: text.postcode,
        Role.STREET: text.street,
        Role.EMAIL: lambda cell: f"{email.personal(cell)}[1]",
        Role.MANAGER_EMAIL: lambda cell: f"lower({cell})",
        Role.GENDER: lambda cell: f"coalesce({text.gender(cell)}, {text.key(cell)})",
        Role.MIDDLE_NAME: lambda cell: text.letters(text.unaccented(cell)),
        **dict.fromkeys((Role.FULL_NAME, Role.MANAGER_NAME), text.name_words),
        **dict.fromkeys((Role.FIRST_NAME, Role.LAST_NAME, Role.PREFERRED_NAME), text.name_key),
        **dict.fromkeys(
            (Role.EMPLOYEE_ID, Role.MANAGER_ID),
            lambda c: employee_id.key(employee_id.as_written(c)),
        ),
    }
    if column.role in readers:
        return readers[column.role](cell)
    if column.is_amount:
        return f"coalesce(({column.number()})::VARCHAR, {text.exact_key(cell)})"
    return text.exact_key(cell)


def read_features(
    cells: Cells,
    layout: Layout,
    source: Source,
    rules: Mapping[str, Sequence[Column]],
    worked: tuple[pa.Array, pa.Array],
) -> dict[str, list[Feature]]:
    """The parts of each feature but the names and ids. `worked` is each row's first and last work day."""

    def each(role: Role, read: Callable[[str], str]) -> list[Feature]:
        return [cells.read(read(column.cell), column.cell) for column in layout.having(role)]

    found = {name: each(role, read) for name, (role, read) in _READERS.items()}
    found["dobs"] = _dates(cells, layout, Role.DOB, (Role.DOB_YEAR, Role.DOB_MONTH, Role.DOB_DAY))
    found["hire_dates"] = _dates(
        cells, layout, Role.HIRE_DATE, (Role.HIRE_YEAR, Role.HIRE_MONTH, Role.HIRE_DAY)
    )
    found["tenures"] = [
        cells.read(f"({c.number()})::VARCHAR", c.cell) for c in layout.having(Role.TENURE)[:1]
    ]
    found["managers"] += each(Role.MANAGER_EMAIL, lambda cell: f"lower({cell})")
    found["streets"] = _streets(cells, layout.having(Role.STREET))
    found["stints"] = [_stint(cells, layout, client, worked) for client in found["clients"][:1]]
    found["evidence"] = [
        tagged(evidence_name(column, source), cells.read(comparable(column), column.cell))
        for column in layout.having(Role.EVIDENCE)
    ]
    found["rule_keys"] = [
        tagged(name, _joined([cells.read(comparable(c), c.cell).firsts() for c in columns], " + "))
        for name, columns in rules.items()
        if columns
    ]
    return found


def evidence_name(column: Column, source: Source) -> str:
    return (source.column(column.name).output or column.name).lower()


def tagged(name: str, feature: Feature) -> Feature:
    return feature.after(name.replace(TAG, "") + TAG)


def days(cells: Cells, layout: Layout, role: Role) -> pa.Array:
    """The role's first column, in days since 1970."""
    for column in layout.having(role):
        found = cells.read(f"(({column.date()}) - DATE '1970-01-01')::VARCHAR", column.cell)
        return found.words.cast(pa.int32()).take(pa.array(found.first, mask=found.first < 0))
    return pa.nulls(cells.size, pa.int32())


def _joined(parts: Sequence[pa.Array], separator: str) -> Feature:
    """Nothing where any part is missing."""
    return Feature.of(pc.binary_join_element_wise(*parts, separator))


def _dates(
    cells: Cells, layout: Layout, whole: Role, parts: tuple[Role, Role, Role]
) -> list[Feature]:
    found = [cells.read(dates.evidence(c.date()), c.cell) for c in layout.having(whole)]
    split = [columns[0].cell for role in parts if (columns := layout.having(role))]
    if len(split) == 3:
        found.append(cells.read(dates.evidence(dates.from_parts(*split)), *split))
    return found


def _streets(cells: Cells, columns: Sequence[Column]) -> list[Feature]:
    """The first lines together, then each alone, as systems divide an address differently."""
    lines = [cells.read(text.street(column.cell), column.cell) for column in columns[:3]]
    if len(lines) < 2:
        return lines
    together = _joined([line.firsts().fill_null("") for line in lines[:2]], "")
    return [_at_least(1, together), *(_at_least(9, line) for line in lines)]


def _at_least(letters: int, feature: Feature) -> Feature:
    return feature.only(pc.utf8_length(feature.words).to_numpy()[feature.codes] >= letters)


def _stint(
    cells: Cells, layout: Layout, client: Feature, worked: tuple[pa.Array, pa.Array]
) -> Feature:
    first = pc.subtract(worked[0], np.int32(_WEEK))
    start, end = (
        pc.coalesce(days(cells, layout, role), otherwise).cast(pa.date32()).cast(pa.string())
        for role, otherwise in ((Role.ASSIGNMENT_START, first), (Role.ASSIGNMENT_END, worked[1]))
    )
    return _joined([client.firsts(), start, end.fill_null(_OPEN_ENDED)], "|")
