"""What changed between two files for the people who are in both. Format alone is no change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from idres.base import sql
from idres.fields.kit import text
from idres.fields.kit.roles import Role
from idres.intake.layout import Column
from idres.merging.plan import Input, Plan
from idres.recipe import Policy
from idres.records.rules import comparable
from idres.store.files import StoredFile

# A slip of one digit is likelier than a real change only in these.
_DIGITS_SLIP = (Role.DOB, Role.PHONE)
_NAME_PARTS = (Role.FIRST_NAME, Role.LAST_NAME)
_SPARE = 1_000_000  # column numbers that the plan does not use


@dataclass(frozen=True)
class Field:
    """One thing that both files say: SQL for each side's value, and for its comparable form."""

    name: str
    role: Role
    shown: tuple[str, str]
    keys: tuple[str, str]
    may_be_typo: bool = True


def fields(
    plan: Plan, old: StoredFile, new: StoredFile
) -> tuple[list[Field], list[Input], list[tuple[str, str]]]:
    """The fields that both have, the inputs that they read, and the columns on one side only."""
    paired, lone = [], []
    for output in plan.outputs:
        sides = [
            next((one for one in output.inputs if one.file is file), None) for file in (old, new)
        ]
        if sides[0] and sides[1]:
            if not (sides[0].needs_reducer or sides[1].needs_reducer):
                paired.append((output.name, sides[0], sides[1]))
        else:
            lone += [one for one in sides if one]
    paired += _ids(old, new)
    found = [
        Field(
            name,
            left.column.role,
            (left.shown(), right.shown()),
            _keys(left, right),
            not (left.column.is_amount or left.column.role == Role.EMPLOYEE_ID),
        )
        for name, left, right in paired
    ]
    used = [one for _, *sides in paired for one in sides]
    if names := _names_split_differently(lone, old, new):
        found.append(names[0])
        used += names[1]
        lone = [one for one in lone if one not in names[1]]
    one_sided = [("old" if one.file is old else "new", one.column.name) for one in lone]
    return found, used, one_sided


def query(found: Sequence[Field], source: str) -> str:
    """One row for each person and changed field. `source` has a person's values from both files."""
    entries = ", ".join(map(_entry, found))
    shape = 'STRUCT("column" VARCHAR, old_value VARCHAR, new_value VARCHAR, kind VARCHAR)[]'
    return f"""SELECT person, unnest(list_filter([{entries}]::{shape}, lambda c: c.kind IS NOT NULL), max_depth := 2)
               FROM {source}"""


def _entry(field: Field) -> str:
    a, b = "k[1]", "k[2]"
    slip = f"damerau_levenshtein({a}, {b}) = 1 AND least(length({a}), length({b})) >= 4"
    if field.role not in _DIGITS_SLIP:
        # 'Level 1' to 'Level 2' and 'Analyst I' to 'Analyst II' are real changes.
        slip += f" AND regexp_replace({a}, '[0-9]|[iv]+$', '', 'g') <> regexp_replace({b}, '[0-9]|[iv]+$', '', 'g')"
    if field.role == Role.DOB:
        slip += f" OR {a} = {b}[1:5] || {b}[9:10] || '-' || {b}[6:7]"
    kind = f"""list_transform([[{field.keys[0]}, {field.keys[1]}]], lambda k: CASE
        WHEN {a} IS NOT DISTINCT FROM {b} THEN NULL WHEN {b} IS NULL THEN 'blanked' WHEN {a} IS NULL THEN 'filled'
        WHEN length({a}) > 200 OR NOT {field.may_be_typo} THEN 'changed'
        WHEN {slip} THEN 'likely typo' ELSE 'changed' END)[1]"""
    old, new = field.shown
    return f"""CASE WHEN {old} IS DISTINCT FROM {new} THEN
        {{'column': {sql.literal(field.name)}, 'old_value': {old}, 'new_value': {new}, 'kind': {kind}}} END"""


def _keys(left: Input, right: Input) -> tuple[str, str]:
    """Both sides are read as the same kind of value, even where one file's few rows could not tell."""

    def key(one: Input) -> str:
        if not one.is_cell:
            return one.value.cell
        either = {
            "is_amount": left.column.is_amount or right.column.is_amount,
            "is_date": left.column.is_date or right.column.is_date,
        }
        column = replace(one.value, is_amount=either["is_amount"], is_date=either["is_date"])
        return f"coalesce({comparable(column)}, lower({text.real(column.cell)}))"

    return key(left), key(right)


def _ids(old: StoredFile, new: StoredFile) -> list[tuple[str, Input, Input]]:
    """A reissued id is a change, where both files head their ids alike."""
    sides = []
    for number, file in enumerate((old, new)):
        for index in file.layout.id_columns[:1]:
            column: Column = file.layout.columns[index]
            if column.role == Role.EMPLOYEE_ID:
                sides.append(
                    Input(
                        file,
                        column,
                        Policy.FILL_HOLES,
                        None,
                        replace(column, index=_SPARE + number),
                    )
                )
    alike = len(sides) == 2 and (
        old.source == new.source
        or text.compact(sides[0].column.name) == text.compact(sides[1].column.name)
    )
    return [(sides[0].column.name, sides[0], sides[1])] if alike else []


def _names_split_differently(
    lone: Sequence[Input], old: StoredFile, new: StoredFile
) -> tuple[Field, list[Input]] | None:
    def name_in(file: StoredFile) -> list[Input]:
        own = {one.column.role: one for one in reversed(lone) if one.file is file}
        roles = (Role.FULL_NAME,) if Role.FULL_NAME in own else _NAME_PARTS
        return [own[role] for role in roles if role in own]

    left, right = name_in(old), name_in(new)
    if {len(left), len(right)} != {1, 2}:
        return None
    a, b = (
        f"nullif(concat_ws(' ', {', '.join(one.value.cell for one in side)}), '')"
        for side in (left, right)
    )
    return Field(
        "Name", Role.FULL_NAME, (a, b), (text.name_words(a), text.name_words(b))
    ), left + right
