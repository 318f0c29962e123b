"""Which id columns hold one series of ids. Systems number from 1 whatever the header says."""

from idres import sql
from idres.graph import Groups
from idres.normalise.records import TAG

_SAMPLE = 20_000
_MOSTLY = 0.6
_CONTAINED = 0.8
_SPARSE = 0.5


def find(con: sql.Connection, ids: str) -> bool:
    """Make `series_values`, with each record's ids in the series that two columns share, if any."""
    con.execute(
        f"""CREATE TEMP TABLE id_values AS
        SELECT n, source, split_part(id, '{TAG}', 1) AS name, split_part(id, '{TAG}', 2) AS value
        FROM (SELECT n, source, unnest({ids}) AS id FROM people);
        -- EMP-417 may be another system's 417, but only if the whole column has that prefix.
        CREATE TEMP TABLE id_columns AS
        WITH prefixes AS (SELECT source, name, count(*) AS size,
                                 CASE WHEN min(prefix) = max(prefix) THEN min(prefix) END AS prefix
                          FROM (SELECT *, regexp_extract(value, '^\\pL*') AS prefix FROM id_values)
                          GROUP BY ALL)
        SELECT row_number() OVER (ORDER BY source, name, skip) AS slot, * FROM (
            SELECT source, name, size, 0 AS skip FROM prefixes UNION ALL
            SELECT source, name, size, length(prefix) FROM prefixes WHERE prefix <> '');
        CREATE TEMP VIEW slots AS SELECT n, source, slot, value[skip + 1:] AS value
        FROM id_values JOIN id_columns USING (source, name)"""
    )
    sizes = dict(sql.rows(con, "SELECT slot, size FROM id_columns"))
    step = max(sizes.values(), default=0) // _SAMPLE + 1
    groups = Groups()
    for left, right, joined, comparable, agreeing in _overlaps(con, step):
        small, large = sorted((left, right), key=sizes.__getitem__)
        if (
            agreeing > _MOSTLY * comparable
            if comparable
            else joined * step >= _CONTAINED * sizes[small] and _is_sparse(con, large)
        ):
            groups.join(left, right)
    shared = [slot for slot in sizes if len(groups.members(slot)) > 1]
    if shared:
        named = {"slot": shared, "series": [str(groups.find(slot)) for slot in shared]}
        with sql.registered(con, named=named):
            con.execute(
                f"""CREATE TABLE series_values AS
                SELECT n, list(series || '{TAG}' || value ORDER BY slot) AS series_ids, list(series) AS series
                FROM slots JOIN named USING (slot) GROUP BY n"""
            )
    con.execute("DROP TABLE id_values")
    return bool(shared)


def _overlaps(con: sql.Connection, step: int) -> list[tuple[int, ...]]:
    """For each two columns: how many ids they share, and whether those rows agree otherwise."""
    facts = ("givens", "surnames", "dobs", "hire_dates")
    agree = " OR ".join(
        [
            f"shares(a.{name}, b.{name})"
            for name in ("surnames", "dobs", "emails", "phones", "gov_tails")
        ]
        + ["shares(a.givens, b.givens)", "shares(a.givens, b.surnames)"]
        + ["(a.surnames IS NULL OR b.surnames IS NULL) AND shares(a.hire_dates, b.hire_dates)"]
    )
    comparable = " OR ".join(f"(a.{name} IS NOT NULL AND b.{name} IS NOT NULL)" for name in facts)
    return sql.rows(
        con,
        f"""WITH sampled AS MATERIALIZED (
                SELECT slot, value, source, {", ".join(facts)}, emails, phones, gov_tails
                FROM (FROM slots WHERE hash(value) % {step} = 0
                      QUALIFY count(*) OVER (PARTITION BY slot, value) <= 3)
                JOIN people USING (n, source))
            SELECT a.slot, b.slot, count(DISTINCT value),
                   count(*) FILTER ({agree} OR {comparable}), count(*) FILTER ({agree})
            FROM sampled a JOIN sampled b USING (value) WHERE a.source < b.source
            GROUP BY ALL ORDER BY ALL""",
    )


def _is_sparse(con: sql.Connection, slot: int) -> bool:
    """Ids with gaps between them are unlikely to fall on another system's by chance."""
    count, numbers, span = sql.rows(
        con,
        """SELECT count(*), count(number), max(number) - min(number) + 1 FROM (
               SELECT try_cast(regexp_extract(value, '^\\pL*(\\d{1,18})$', 1) AS BIGINT) AS number
               FROM slots WHERE slot = ?)""",
        slot,
    )[0]
    return bool(numbers < count / 2 or count < _SPARSE * span)
