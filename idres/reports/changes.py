"""What changed between two files for the people who are in both. Format alone is no change."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from idres.base import sql
from idres.fields.employee_id import EMPLOYEE_ID
from idres.fields.kit import text
from idres.fields.kit.layout import Column
from idres.fields.kit.role import Role
from idres.fields.name.nicknames import formal_names
from idres.fields.name.roles import FIRST_NAME, FULL_NAME, LAST_NAME, sorted_words
from idres.fields.name.spelling import spellings
from idres.merging.plan import Input, Plan
from idres.recipe import Policy
from idres.store.files import StoredFile

# 'Level 1' to 'Level 2' and 'Analyst I' to 'Analyst II' are real changes.
_SLIP = """damerau_levenshtein(x, y) = 1 AND least(length(x), length(y)) >= 4
    AND regexp_replace(x, '[0-9]|[iv]+$', '', 'g') <> regexp_replace(y, '[0-9]|[iv]+$', '', 'g')"""
_LONGEST_TYPED = 200
_NAME_PARTS = (FIRST_NAME, LAST_NAME)
_SPARE = 1_000_000  # column numbers that the plan does not use


@dataclass(frozen=True)
class PairedColumn:
    """One thing that both files say: SQL for each side's value, and for its comparable form."""

    name: str
    role: Role
    shown: tuple[str, str]
    keys: tuple[str, str]
    may_be_typo: bool = True


def pair_up(
    plan: Plan, old: StoredFile, new: StoredFile
) -> tuple[list[PairedColumn], list[Input], list[tuple[str, str]]]:
    """The columns that both have, the inputs that they read, and the columns on one side only."""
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
        PairedColumn(
            name,
            left.column.role,
            (left.shown(), right.shown()),
            _keys(left, right),
            not left.column.is_amount,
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


def query(found: Sequence[PairedColumn], source: str) -> str:
    """One row for each person and changed column. `source` has a person's values from both files."""
    entries = ", ".join(map(_entry, found))
    shape = 'STRUCT("column" VARCHAR, old_value VARCHAR, new_value VARCHAR, kind VARCHAR)[]'
    return f"""SELECT person, unnest(list_filter([{entries}]::{shape}, lambda c: c.kind IS NOT NULL), max_depth := 2)
               FROM {source}"""


def drop_nicknames(
    con: sql.Connection, found: Sequence[PairedColumn], extra: Mapping[str, Sequence[str]]
) -> None:
    """Take out of the table `changed` the names that differ only as Bob does from Robert."""
    columns = sql.literals(one.name for one in found if one.role in (FIRST_NAME, FULL_NAME))
    names = f"""list_contains({columns}, "column") AND kind IN ('changed', 'likely typo')"""
    pairs = sql.arrow(con, f"SELECT DISTINCT old_value, new_value FROM changed WHERE {names}")
    if not pairs.num_rows:
        return
    formal = formal_names(extra)

    def is_nickname(old_value: str, new_value: str) -> bool:
        before, after = (
            {key for word in re.findall(r"[^\W\d_]{2,}", name) for key in list(spellings(word))[:1]}
            for name in (old_value, new_value)
        )
        if not len(before - after) == len(after - before) == 1:
            return False
        (x,), (y,) = before - after, after - before
        return x in formal.get(y, ()) or y in formal.get(x, ())

    with sql.registered(con, alike=pairs.filter([is_nickname(**row) for row in pairs.to_pylist()])):
        con.execute(
            f"""DELETE FROM changed WHERE {names}
                AND (old_value, new_value) IN (SELECT (old_value, new_value) FROM alike)"""
        )


def _entry(paired: PairedColumn) -> str:
    verdict = f"""CASE WHEN x IS NOT DISTINCT FROM y THEN NULL
        WHEN y IS NULL THEN 'blanked' WHEN x IS NULL THEN 'filled'
        WHEN length(x) > {_LONGEST_TYPED} OR NOT {paired.may_be_typo} THEN 'changed'
        WHEN {paired.role.slip or _SLIP} THEN 'likely typo' ELSE 'changed' END"""
    kind = sql.let("x", paired.keys[0], sql.let("y", paired.keys[1], verdict))
    old, new = paired.shown
    return f"""CASE WHEN {old} IS DISTINCT FROM {new} THEN
        {{'column': {sql.literal(paired.name)}, 'old_value': {old}, 'new_value': {new}, 'kind': {kind}}} END"""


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
        return f"coalesce({column.comparable()}, lower({text.real(column.cell)}))"

    return key(left), key(right)


def _ids(old: StoredFile, new: StoredFile) -> list[tuple[str, Input, Input]]:
    """A reissued id is a change, where both files head their ids alike."""
    sides = []
    for number, file in enumerate((old, new)):
        for index in file.layout.id_columns[:1]:
            column: Column = file.layout.columns[index]
            if column.role == EMPLOYEE_ID:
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
) -> tuple[PairedColumn, list[Input]] | None:
    def name_in(file: StoredFile) -> list[Input]:
        own = {one.column.role: one for one in reversed(lone) if one.file is file}
        roles = (FULL_NAME,) if FULL_NAME in own else _NAME_PARTS
        return [own[role] for role in roles if role in own]

    left, right = name_in(old), name_in(new)
    if {len(left), len(right)} != {1, 2}:
        return None
    a, b = (
        f"nullif(concat_ws(' ', {', '.join(one.value.cell for one in side)}), '')"
        for side in (left, right)
    )
    return PairedColumn("Name", FULL_NAME, (a, b), (sorted_words(a), sorted_words(b))), left + right
