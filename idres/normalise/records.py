"""A file's rows as records: who each row is about, and the values to compare."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from idres import sql
from idres.normalise import dates, emails, govids, ids, likeness, phones, text
from idres.normalise.layout import Column, Layout
from idres.normalise.name_columns import NameSql, read_names
from idres.recipe import Rule, Source
from idres.roles import NAME_ROLES, Role

# Every feature is a list of text, so that a group of records has the same shape as one record.
FEATURES = (
    *("givens", "formals", "initials", "middles", "surnames", "surname_parts", "suffixes"),
    *("emails", "phones", "dobs", "gov_ids", "gov_tails", "genders", "hire_dates", "tenures"),
    *("streets", "postcodes", "cities", "regions", "departments", "titles", "locations"),
    *("clients", "stints", "managers", "ids", "evidence", "rule_keys"),
)
# In `ids`, `evidence` and `rule_keys`, this parts a column's or rule's name from its value.
TAG = "\x1f"

_READERS: dict[str, tuple[Role, Callable[[str], str]]] = {
    "phones": (Role.PHONE, phones.phone),
    "gov_ids": (Role.GOV_ID, govids.whole),
    "gov_tails": (Role.GOV_ID, govids.tail),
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
_WHO = (*NAME_ROLES, Role.MIDDLE_NAME, Role.SUFFIX, Role.EMAIL, Role.PHONE, Role.DOB)


@dataclass(frozen=True)
class Records:
    """`records` has a row for each `key`, with `rows` listing its row numbers in the file."""

    records: pa.Table
    shared_ids: list[str]  # ids that the file gives to plainly different people


def build_records(
    con: sql.Connection,
    cells: pa.Table,
    layout: Layout,
    source: Source,
    rules: Sequence[Rule],
    formal_names: Mapping[str, set[str]],
) -> Records:
    """`con` is a cursor of its own, with `likeness` installed: this leaves temporary tables in it."""
    rule_columns = {rule.name: columns_for(rule, source, layout) for rule in rules}
    with sql.registered(con, cells=cells):
        _variants(con, layout, [c for columns in rule_columns.values() for c in columns])
    names = read_names(con, "variants", layout, formal_names)
    lists = _features(layout, source, names, rule_columns)
    contact = next((column.cell for column in layout.having(Role.EMAIL)), "NULL::VARCHAR")
    always = likeness.STRANGER_FEATURES
    features = [name for name in FEATURES if lists.get(name) or name in always]
    columns = ", ".join(f"{_joined(lists.get(name, []))} AS {name}" for name in features)
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE read AS
        SELECT key, external_id, who, rows, coalesce({names.display}, {contact}) AS display_name,
               {names.usual_name} AS usual_name, {names.is_company} AS is_company, {columns}
        FROM {names.source}"""
    )
    repeated = "key IN (SELECT key FROM read GROUP BY key HAVING count(*) > 1)"
    con.execute(f"CREATE OR REPLACE TEMP TABLE several AS FROM read WHERE {repeated}")
    shared_ids = _part_strangers(con)
    merged = ", ".join(f"{_union_of(name)} AS {name}" for name in features)
    records = sql.arrow(
        con,
        f"""FROM read WHERE NOT {repeated} UNION ALL
        SELECT key, min(external_id), min(who), list_sort(flatten(list(rows))), max(display_name),
               bool_or(usual_name), bool_and(is_company), {merged} FROM several GROUP BY key""",
    )
    return Records(records, shared_ids)


def _union_of(feature: str) -> str:
    """The aggregate that keeps all of a group's values, in an order that row order cannot move."""
    return f"list_sort(list_distinct(flatten(list({feature}) FILTER ({feature} IS NOT NULL))))"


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
        return govids.tail(cell)
    if column.is_date:
        return f"CASE WHEN ({text.real(cell)}) IS NOT NULL THEN {column.shown()} END"
    readers: dict[Role, Callable[[str], str]] = {
        Role.PHONE: phones.phone,
        Role.POSTCODE: text.postcode,
        Role.STREET: text.street,
        Role.EMAIL: lambda cell: f"{emails.personal(cell)}[1]",
        Role.MANAGER_EMAIL: lambda cell: f"lower({cell})",
        Role.GENDER: lambda cell: f"coalesce({text.gender(cell)}, {text.key(cell)})",
        Role.MIDDLE_NAME: lambda cell: text.letters(text.unaccented(cell)),
        **dict.fromkeys((Role.FULL_NAME, Role.MANAGER_NAME), text.name_words),
        **dict.fromkeys((Role.FIRST_NAME, Role.LAST_NAME, Role.PREFERRED_NAME), text.name_key),
        **dict.fromkeys((Role.EMPLOYEE_ID, Role.MANAGER_ID), lambda c: ids.key(ids.as_written(c))),
    }
    if column.role in readers:
        return readers[column.role](cell)
    if column.is_amount:
        return f"coalesce(({column.number()})::VARCHAR, {text.exact_key(cell)})"
    return text.exact_key(cell)


def _variants(con: sql.Connection, layout: Layout, also: Sequence[Column]) -> None:
    """One row for each id and way of writing the person; a row with no id stands alone."""
    external_id = (layout.ids() or ["NULL::VARCHAR"])[0]
    unused = (Role.OTHER, Role.WORK_DATE)
    used = [c.cell for c in layout.columns if c.role not in unused or c in also]
    worked = next((column.date() for column in layout.having(Role.WORK_DATE)), "NULL::DATE")
    carried = "".join(f", {cell}" for cell in used)
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE variants AS
        WITH keyed AS MATERIALIZED (SELECT *, {external_id} AS external_id, {worked} AS day FROM cells)
        SELECT 'id:' || {ids.key("external_id")} AS key, external_id, NULL::VARCHAR AS who,
               list_sort(list(row)) AS rows, min(day) AS first_day, max(day) AS last_day {carried}
        FROM keyed WHERE external_id IS NOT NULL GROUP BY external_id {carried}
        UNION ALL
        SELECT 'row:' || digest || ':' || row_number() OVER (PARTITION BY digest ORDER BY row),
               NULL, {_digest(layout.having(*_WHO))}, [row], day, day {carried}
        FROM (SELECT *, {_digest(layout.columns)} AS digest FROM keyed WHERE external_id IS NULL)"""
    )


def _digest(columns: Sequence[Column]) -> str:
    """Of the cells alone: not their position, not an empty one, and not a hash whose key differs by workspace."""
    ordered = sorted((column for column in columns if not column.hashed), key=lambda c: c.name)
    cells = ", ".join(column.cell for column in ordered) or "''"
    return f"left(md5(concat_ws('{TAG}', {cells})), 20)"


def _part_strangers(con: sql.Connection) -> list[str]:
    """Rows that repeat an id are one record, unless they name different people."""
    shared = sql.rows(
        con,
        f"""WITH named AS (SELECT DISTINCT key, external_id, {", ".join(likeness.STRANGER_FEATURES)} FROM several)
        SELECT key, min(a.external_id) FROM named a
        JOIN (FROM named
              QUALIFY row_number() OVER (PARTITION BY key ORDER BY givens, surnames, dobs) <= 3) b USING (key)
        WHERE {likeness.strangers("a", "b")}
           OR (a.external_id <> b.external_id AND a.surnames IS NULL AND a.emails <> b.emails)
        GROUP BY key ORDER BY key""",
    )
    if shared:
        con.execute(
            """UPDATE several SET external_id = NULL, ids = NULL,
                      key = concat_ws(':', key, givens[1], coalesce(surnames, emails)[1], dobs[1])
               WHERE key IN (SELECT unnest(?))""",
            [[key for key, _ in shared]],
        )
    return [external_id for _, external_id in shared]


def _features(
    layout: Layout, source: Source, names: NameSql, rules: Mapping[str, Sequence[Column]]
) -> dict[str, list[str]]:
    """For each feature, the SQL of the lists that make it up."""
    single = {
        name: [read(column.cell) for column in layout.having(role)]
        for name, (role, read) in _READERS.items()
    }
    single["dobs"] = _dates(layout, Role.DOB, (Role.DOB_YEAR, Role.DOB_MONTH, Role.DOB_DAY))
    single["hire_dates"] = _dates(
        layout, Role.HIRE_DATE, (Role.HIRE_YEAR, Role.HIRE_MONTH, Role.HIRE_DAY)
    )
    single["tenures"] = [f"({c.number()})::VARCHAR" for c in layout.having(Role.TENURE)[:1]]
    single["managers"] += [f"lower({c.cell})" for c in layout.having(Role.MANAGER_EMAIL)]
    single["streets"] = _streets(layout.having(Role.STREET))
    single["stints"] = [_stint(layout, client) for client in single["clients"][:1]]
    single["ids"] = [
        _tagged(text.compact(layout.columns[index].name), ids.key(written))
        for index, written in zip(layout.id_columns, layout.ids(), strict=True)
    ]
    single["evidence"] = [
        _tagged((source.column(column.name).output or column.name).lower(), comparable(column))
        for column in layout.having(Role.EVIDENCE)
    ]
    single["rule_keys"] = [
        _tagged(name, " || ' + ' || ".join(map(comparable, columns)))
        for name, columns in rules.items()
        if columns
    ]
    lists = {name: [f"listed({value})" for value in values] for name, values in single.items()}
    lists["emails"] = [f"filled({emails.personal(c.cell)})" for c in layout.having(Role.EMAIL)]
    return lists | names.lists


def _dates(layout: Layout, whole: Role, parts: tuple[Role, Role, Role]) -> list[str]:
    found = [column.date() for column in layout.having(whole)]
    split = [columns[0].cell for role in parts if (columns := layout.having(role))]
    if len(split) == 3:
        found.append(dates.from_parts(*split))
    return [dates.evidence(date) for date in found]


def _streets(columns: Sequence[Column]) -> list[str]:
    """The first lines together, then each alone, as systems divide an address differently."""
    lines = [text.street(column.cell) for column in columns[:3]]
    if len(lines) < 2:
        return lines
    alone = [f"nullif(regexp_extract({line}, '.{{9,}}'), '')" for line in lines]
    return [f"nullif(concat({lines[0]}, {lines[1]}), '')", *alone]


def _stint(layout: Layout, client: str) -> str:
    starts = [column.date() for column in layout.having(Role.ASSIGNMENT_START)]
    ends = [column.date() for column in layout.having(Role.ASSIGNMENT_END)]
    start = f"coalesce({', '.join([*starts[:1], 'first_day - 6'])})"
    open_ended = "DATE '2099-12-31'"
    end = f"coalesce({', '.join([*ends[:1], 'last_day', open_ended])})"
    return f"{client} || '|' || {start} || '|' || {end}"


def _tagged(name: str, value: str) -> str:
    return f"{sql.literal(name.replace(TAG, '') + TAG)} || ({value})"


def _joined(lists: Sequence[str]) -> str:
    """The first value stays first: it is the one whose rarity is counted."""
    if len(lists) < 2:
        return lists[0] if lists else "NULL::VARCHAR[]"
    return f"filled(first_of_each(list_concat({', '.join(lists)})))"
