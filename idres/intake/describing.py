"""A table's columns described: role, date order, number style, and whether values vary."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from idres.base import sql
from idres.base.errors import IdresError
from idres.fields import employee_id
from idres.fields.address import POSTCODE
from idres.fields.assignment import ASSIGNMENT_START, WORK_DATE
from idres.fields.birth_date import DOB
from idres.fields.email import EMAIL
from idres.fields.employee_id import EMPLOYEE_ID
from idres.fields.evidence import AUTO
from idres.fields.gender import GENDER
from idres.fields.gov_id import GOV_ID
from idres.fields.kit import dates, dialling, numbers, text
from idres.fields.kit.layout import Column, Layout
from idres.fields.kit.role import OTHER, Role
from idres.fields.kit.text import share, words
from idres.fields.manager import MANAGER_ID, MANAGER_NAME
from idres.fields.name.roles import FULL_NAME, NAMING
from idres.fields.phone import PHONE
from idres.intake import by_values, row_notes, worded_dates
from idres.intake.guess import guess_roles
from idres.intake.headers import is_added_up, is_country, role_of
from idres.intake.health import NO_ROLES
from idres.intake.owners import Owners
from idres.intake.protection import protect, with_copies
from idres.intake.table import Table
from idres.recipe import DateOrder, Source

_SAMPLE = 400
_ROWS_NAMED = 5
_ROWS_A_PERSON = 1.5  # on average, from which a file is a log
_DATE_WORDS = {"date", "dt", "datum", "fecha", "day", "on", "start", "end", "from", "to", "until"}


@dataclass(frozen=True)
class Described:
    """A table that is safe to store and show: its government ids are hashed."""

    table: Table
    layout: Layout


def describe(table: Table, source: Source, key: bytes, earlier: Layout | None = None) -> Described:
    """Describe a new table under the analyst's settings. `earlier` is the source's last file."""
    return _describe(table, source, key, earlier or Layout(()), frozenset())


def describe_again(table: Table, source: Source, key: bytes, layout: Layout) -> Described:
    """Describe a stored table, whose government ids are hashed already, under new settings."""
    hashed = frozenset(column.name for column in layout.columns if column.hashed)
    return _describe(table, source, key, Layout(()), hashed)


def _describe(
    table: Table, source: Source, key: bytes, earlier: Layout, hashed: frozenset[str]
) -> Described:
    with sql.connect() as con:
        con.register("cells", table.data)
        samples, owners = _samples(con, table)
        columns = []
        guesses = guess_roles(table.headers, samples, owners)
        marked = [
            index
            for index, name in enumerate(table.headers)
            if name not in hashed and (_chosen(source, name) or guesses[index]) == GOV_ID
        ]
        for index, guess in enumerate(with_copies(table, guesses, samples, marked)):
            name = table.headers[index]
            role = _role(_chosen(source, name), guess, earlier.named(name))
            columns.append(_column(name, index, role, samples[index], name in hashed, guess))
        columns = [
            replace(c, titles=by_values.titles(table.data[c.cell])) if c.role == FULL_NAME else c
            for c in columns
        ]
        columns = _with_number_styles(columns, samples, table.reading.separator == ";")
        columns = _with_date_orders(con, table.data, columns, source)
        layout = _with_repeats(con, Layout(tuple(columns)), samples)
        layout = _with_countries(layout, samples)
    table = replace(table, row_notes=row_notes.masked(table.row_notes, layout))
    return Described(
        protect(table, [c for c in layout.columns if c.name not in hashed], key), layout
    )


def _chosen(source: Source, name: str) -> Role | None:
    role = source.column(name).role
    return None if role == AUTO else role


def _role(chosen: Role | None, guess: Role, before: Column | None) -> Role:
    """The stored role, unless it was only last month's guess and this month's values are secret."""
    if before and before.hashed and chosen is None:
        return GOV_ID
    only_guessed = (
        before is not None and not before.hashed and chosen == before.role == before.guess
    )
    if chosen is None or (only_guessed and guess == GOV_ID):
        return guess
    return chosen


def check_identifiable(file_name: str, layout: Layout) -> None:
    if not layout.identifies:
        raise IdresError(f"{file_name}: there is nothing to match on. {NO_ROLES}")


def _samples(con: sql.Connection, table: Table) -> tuple[list[list[str]], Owners]:
    """Some values of each column, chosen by content so that row order changes no guess."""
    cells = table.data.column_names[1:]
    chosen = sql.arrow(con, f"FROM cells ORDER BY hash({', '.join(cells)}) LIMIT {_SAMPLE}")
    samples = []
    for cell in cells:
        values = chosen[cell].drop_null()
        if len(values) < 20 and table.data.num_rows > _SAMPLE:
            values = table.data[cell].drop_null().sort()[:_SAMPLE]
        samples.append(values.to_pylist())
    rows = [chosen[cell].to_pylist() for cell in cells]
    return samples, Owners([table.data[cell] for cell in cells], rows)


def _column(
    name: str, index: int, role: Role, sample: Sequence[str], hashed: bool, guess: Role
) -> Column:
    """What looks like a government id is hashed unless the analyst gives it another use."""
    hashed = hashed or role == GOV_ID or (role == OTHER and guess == GOV_ID)
    if hashed and (role != GOV_ID or _someone_elses(name)):
        role = OTHER
    free = role.any_type and not hashed
    return Column(
        name,
        index,
        role,
        guess,
        hashed=hashed,
        is_date=role.is_date or (free and _holds_dates(name, sample)),
        is_amount=free and share(sample, numbers.SHAPE) > 0.8,
        kind=role.kind(set(words(name)), sample) if role.kind else "",
    )


def _holds_dates(header: str, sample: Sequence[str]) -> bool:
    """10-20-30 may be a cost code, so short numbers are dates only under a header that says so."""
    short = share(sample, r"\d{1,2}[-/.]\d{1,2}[-/.]\d\d") > 0.5
    return share(sample, dates.UNMISTAKABLE) > 0.8 and not (
        short and _DATE_WORDS.isdisjoint(words(header))
    )


def _someone_elses(header: str) -> bool:
    return role_of(header) in (OTHER, MANAGER_ID, MANAGER_NAME)


def _with_number_styles(
    columns: Sequence[Column], samples: Sequence[Sequence[str]], semicolons: bool
) -> list[Column]:
    """A column that cannot tell follows the file's other amounts, or else its separator."""
    told = {c.name: numbers.decimal_comma(samples[c.index]) for c in columns if c.is_amount}
    votes = [comma for comma in told.values() if comma is not None]
    usual = 2 * sum(votes) > len(votes) if votes else semicolons
    return [
        replace(
            column,
            decimal_comma=usual if told.get(column.name) is None else bool(told[column.name]),
            decimal_unsure=column.is_amount
            and not votes
            and any("," in value or "." in value for value in samples[column.index]),
        )
        for column in columns
    ]


def _with_date_orders(
    con: sql.Connection, data: pa.Table, columns: list[Column], source: Source
) -> list[Column]:
    """The column's own values decide, then the analyst, then the file's other date columns."""
    dated = [column for column in columns if column.is_date]
    for column in dated:
        con.register(f"distinct_{column.cell}", pa.table({column.cell: data[column.cell].unique()}))
    counts = {column.name: _order_counts(con, column) for column in dated}
    told = {name: days > months for name, (days, months, *_) in counts.items() if days or months}
    usual = set(told.values())

    def settled(column: Column) -> Column:
        days, months, open_to_both, dotted = counts[column.name]
        chosen = source.column(column.name).date_order
        if chosen and bool(days) == bool(months):
            return replace(column, day_first=chosen == DateOrder.DAY_FIRST)
        if column.name in told:
            # A stray typo is no reason to doubt the rest.
            mixed = min(days, months) > 0.02 * (days + months) and open_to_both > 0
            return replace(column, day_first=told[column.name], order_unsure=mixed)
        if dotted or len(usual) == 1:
            return replace(column, day_first=bool(dotted) or usual == {True})
        return replace(column, order_unsure=open_to_both > 0)

    def with_shapes(column: Column) -> Column:
        usual = dates.usual(column.cell, column.day_first)
        query = f"SELECT count({usual}) = count({column.cell}) FROM distinct_{column.cell}"
        if sql.scalar(con, query):
            return replace(column, usual_dates=True)
        months = worded_dates.months(con, f"distinct_{column.cell}", column.cell)
        return _with_unreadable(con, replace(column, months=months))

    return [with_shapes(settled(column)) if column.is_date else column for column in columns]


def _with_unreadable(con: sql.Connection, column: Column) -> Column:
    count, rows = sql.rows(
        con,
        f"""SELECT count(*), min(row, {_ROWS_NAMED}) FROM cells WHERE {column.cell} IN (
                SELECT {column.cell} FROM distinct_{column.cell}
                WHERE ({text.real(column.cell)}) IS NOT NULL AND ({column.date()}) IS NULL)""",
    )[0]
    return replace(column, unreadable=count, unreadable_rows=tuple(rows or ()))


def _with_countries(layout: Layout, samples: Sequence[Sequence[str]]) -> Layout:
    """Where the phones are: by a column that says so, and else by the numbers that do."""
    phones = layout.having(PHONE)
    if not phones:
        return layout
    region = dialling.usual_region(value for column in phones for value in samples[column.index])
    countries = (c.index for c in layout.columns if is_country(c.name) and not c.hashed)
    columns = tuple(replace(c, region=region) if c in phones else c for c in layout.columns)
    return replace(layout, columns=columns, country=next(countries, None))


def _order_counts(con: sql.Connection, column: Column) -> tuple[int, ...]:
    return sql.rows(
        con,
        f"""SELECT count(*) FILTER (a > 12 AND b <= 12), count(*) FILTER (b > 12 AND a <= 12),
                   count(*) FILTER (a <> b AND a <= 12 AND b <= 12), count(*) FILTER (mark = '.')
            FROM (SELECT try_cast(p.a AS INTEGER) AS a, try_cast(p.b AS INTEGER) AS b, p.mark
                  FROM (SELECT regexp_extract(regexp_replace(cell, '^(\\d\\d)(\\d\\d)((19|20)\\d\\d)$',
                                              '\\1/\\2/\\3'), '{dates.NUMERIC}', ['a', 'mark', 'b']) AS p
                        FROM (SELECT {column.cell} AS cell FROM distinct_{column.cell})))""",
    )[0]


def _with_repeats(con: sql.Connection, layout: Layout, samples: Sequence[Sequence[str]]) -> Layout:
    """Find the column that identifies a record, and what varies between one person's rows."""
    candidates = layout.having(EMPLOYEE_ID) + [
        column
        for column in layout.having(FULL_NAME)
        if share(samples[column.index], f".*{employee_id.IN_BRACKETS}.*") > 0.5
    ]
    layout = replace(layout, id_columns=tuple(column.index for column in candidates))
    if len(candidates) > 1:
        counts = sql.rows(
            con,
            f"SELECT {', '.join(f'count({i})' for i in employee_id.written(layout))} FROM cells",
        )
        fullest = sorted(
            zip(layout.id_columns, counts[0], strict=True),
            key=lambda c: c[1] < 0.9 * max(counts[0]),
        )
        layout = replace(layout, id_columns=tuple(index for index, _ in fullest))
    who = employee_id.written(layout)[:1] or [c.cell for c in layout.having(*NAMING, EMAIL)]
    if not who:
        return layout
    people = f"WHERE coalesce({', '.join(who)}) IS NOT NULL GROUP BY {', '.join(who)}"
    height, distinct = sql.rows(
        con, f"SELECT sum(n), count(*) FROM (SELECT count(*) AS n FROM cells {people})"
    )[0]
    many_rows = (height or 0) >= _ROWS_A_PERSON * distinct > 0
    is_log = not layout.id_columns and many_rows
    if not is_log and (not layout.id_columns or (height or 0) == distinct):
        return layout
    differs = ", ".join(f"min(h{c.cell}) <> max(h{c.cell}) AS {c.cell}" for c in layout.columns)
    hashes = ", ".join(
        f"CASE WHEN {c.cell} IS NOT NULL THEN hash({c.cell}) END AS h{c.cell}"
        for c in layout.columns
    )
    varying = sql.rows(
        con,
        f"""SELECT count_if(COLUMNS(*)) FROM (
                SELECT {differs} FROM (SELECT *, {hashes} FROM cells) {people} HAVING count(*) > 1)""",
    )[0]
    # A few people listed twice do not make a column one that needs reducing.
    columns = tuple(
        replace(column, varies=True)
        if (count or 0) > 0.02 * distinct
        else replace(column, exceptions=count or 0)
        for column, count in zip(layout.columns, varying, strict=True)
    )
    if many_rows or any(c.role == WORK_DATE and (c.varies or c.exceptions) for c in columns):
        columns = tuple(
            replace(
                c, repeats=c.is_amount and c.role == OTHER and not c.varies and is_added_up(c.name)
            )
            for c in columns
        )
    dated = any(c.varies and c.role in (OTHER, WORK_DATE, ASSIGNMENT_START) for c in columns)
    # Where birth dates or addresses vary too, the rows of one name are not simply one person's.
    steady = not any(c.varies and c.role in (DOB, GENDER, POSTCODE) for c in columns)
    return replace(layout, columns=columns, is_log=is_log and dated and steady)
