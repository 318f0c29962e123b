"""What can be known only by looking at all records together: filler, rarity, employers, tenure."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from idres import sql
from idres.matching import address_names, series
from idres.matching.levels import Signal
from idres.matching.signals import SIGNALS, evidence
from idres.normalise.records import FEATURES, TAG
from idres.paths import config

UNRELATED_NAMES = 3  # this many unrelated people share a value only if it is nobody's own
_PRIOR_RECORDS = 500  # a file this small says as much about rarity as the starting rate does
_YEARS = "tenures[1]::DOUBLE"
_IDENTIFIERS = ("emails", "phones", "gov_ids", "ids")


@dataclass(frozen=True)
class Prepared:
    signals: tuple[Signal, ...]
    present: set[str]


def prepare(con: sql.Connection, records: pa.Table, formal: dict[str, set[str]]) -> Prepared:
    """Make the table `records`: the features, with what is no evidence taken out."""
    held = {name for name in FEATURES if name in records.column_names and _holds(records, name)}
    lists = [f"{name if name in held else 'NULL::VARCHAR[]'} AS {name}" for name in FEATURES]
    con.register("given_records", records)
    con.execute(
        f"""CREATE VIEW people AS SELECT n, source, usual_name, {", ".join(lists)}
            FROM given_records WHERE NOT is_company"""
    )
    filler = {name: _filler(con, name) for name in _IDENTIFIERS if name in held}
    columns = {name: _without(name, filler.get(name, [])) for name in FEATURES if name in held}
    columns = {name: name for name in ("givens", "surnames")} | columns
    if filler.get("gov_ids"):
        columns["gov_tails"] = (
            f"CASE WHEN gov_ids IS NULL OR {columns['gov_ids']} IS NOT NULL THEN gov_tails END"
        )
    joins = []
    if "emails" in held:
        columns |= _from_addresses(con, columns, formal)
        joins.append("LEFT JOIN address_names USING (n)")
    has_series = "ids" in held and series.find(con, columns["ids"])
    columns.pop("ids", None)
    if has_series:
        columns |= {"series_ids": "series_ids", "series": "series"}
        joins.append("LEFT JOIN series_values USING (n)")
    if "tenures" in held and (as_of := _tenure_date(con)):
        implied = f"CASE WHEN {_YEARS} BETWEEN 0 AND 70 THEN (DATE '{as_of}' - ({_YEARS} * 365.25)::INT)::VARCHAR END"
        columns["starts"] = f"coalesce(hire_dates, listed({implied}))"
    extra = _evidence(con, columns) if "evidence" in held else []
    signals = tuple(signal for signal in (*SIGNALS, *extra) if signal.feature in columns)
    selected = "".join(f", {value} AS {name}" for name, value in columns.items())
    con.execute(
        f"CREATE TABLE unshared AS SELECT n, source, usual_name {selected} FROM people {' '.join(joins)}"
    )
    _with_shares(con, signals, set(columns))
    return Prepared(signals, set(columns))


def _holds(records: pa.Table, name: str) -> bool:
    return bool(records[name].null_count < records.num_rows)


def _without(feature: str, filler: Sequence[str]) -> str:
    if not filler:
        return feature
    return f"filled(list_filter({feature}, lambda v: try_cast(v AS filler_{feature}) IS NULL))"


def _filler(con: sql.Connection, feature: str) -> list[str]:
    """Values that several unrelated people share. Spellings of one name do not count as several."""
    scope = "value, source" if feature == "ids" else "value"
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE filler AS
        WITH held AS (SELECT unnest({feature}) AS value, source, surnames[1][:2] AS family,
                             coalesce(initials[1], n::VARCHAR) AS initial, n FROM people)
        SELECT DISTINCT value FROM held
        WHERE ({scope}) IN (SELECT ({scope}) FROM held GROUP BY {scope}
                            HAVING count(*) >= {UNRELATED_NAMES} AND min(family) <> max(family))
        GROUP BY {scope}
        HAVING least(count(DISTINCT family), count(DISTINCT initial)) >= {UNRELATED_NAMES}"""
    )
    found = [value for (value,) in sql.rows(con, "FROM filler")]
    if found:  # an enum is the one kind of set that a lambda can look a value up in quickly
        con.execute(f"CREATE TYPE filler_{feature} AS ENUM (FROM filler)")
    return found


def _from_addresses(
    con: sql.Connection, columns: dict[str, str], formal: dict[str, set[str]]
) -> dict[str, str]:
    """What an email address tells: a name, an employer, a client."""
    address_names.read(con, columns["emails"], formal)
    found = {name: name for name in address_names.COLUMNS}
    found["surname_parts"] = "filled(list_concat(surname_parts, other_surnames))"
    for name in ("givens", "formals", "surnames", "initials"):
        found.setdefault(name, name)
    domains = sql.rows(
        con,
        f"""SELECT domain, source, count(*) / sum(count(*)) OVER (PARTITION BY source), count(*)
            FROM (SELECT source, split_part(unnest({columns["emails"]}), '@', 2) AS domain FROM people)
            GROUP BY domain, source""",
    )
    providers = config("values")["mail_providers"]
    employers = {
        d
        for d, _, share, n in domains
        if share > 0.5 and n >= 10 and d.split(".")[0] not in providers
    }
    each_domain = f"list_transform({columns['emails']}, lambda e: split_part(e, '@', 2))"
    if employers:
        known = sql.literals(sorted(employers))
        found["work_domains"] = (
            f"filled(list_filter({each_domain}, lambda d: list_contains({known}, d)))"
        )
    if "clients" in columns:
        con.execute("CREATE TYPE client AS ENUM (SELECT DISTINCT unnest(clients) FROM people)")
        named = f"list_transform({each_domain}, lambda d: try_cast(replace(split_part(d, '.', 1), '-', '') AS client)::VARCHAR)"
        found["clients"] = f"coalesce(clients, filled(list_distinct({named})))"
    return found


def _tenure_date(con: sql.Connection) -> str | None:
    """The day that tenure was counted on, from namesakes who have a hire date."""
    found = sql.scalar(
        con,
        """WITH rare AS (SELECT givens[1] AS g, surnames[1] AS s, min(tenures[1]::DOUBLE) AS years,
                                min(hire_dates[1]::DATE) AS hired
                         FROM people WHERE g IS NOT NULL AND s IS NOT NULL GROUP BY ALL
                         HAVING count(tenures) = 1 AND count(DISTINCT hire_dates) = 1)
           SELECT quantile_disc(hired + (years * 365.25)::INT, 0.5) FROM rare
           WHERE years BETWEEN 0 AND 70 HAVING count(*) >= 3""",
    )
    return str(found) if found else None


def _evidence(con: sql.Connection, columns: dict[str, str]) -> list[Signal]:
    names = sql.rows(
        con, f"SELECT DISTINCT split_part(unnest(evidence), '{TAG}', 1) FROM people ORDER BY 1"
    )
    del columns["evidence"]
    for number, (name,) in enumerate(names):
        columns[f"evidence{number}"] = tagged("evidence", name)
    return [evidence(f"evidence{number}", name) for number, (name,) in enumerate(names)]


def tagged(feature: str, name: str) -> str:
    """The values of a tagged feature that belong to one column or rule."""
    prefix = sql.literal(name + TAG)
    return (
        f"filled(list_transform(list_filter({feature}, lambda v: starts_with(v, {prefix})), "
        f"lambda v: v[length({prefix}) + 1:]))"
    )


def _with_shares(con: sql.Connection, signals: Sequence[Signal], present: set[str]) -> None:
    """Add `<feature>_share`: how likely a stranger is to have the record's value."""
    shares, joins = [], []
    for signal in signals:
        if not signal.uses_rarity:
            continue
        name = signal.feature
        value = f"coalesce({name}, mail_{name})[1]" if f"mail_{name}" in present else f"{name}[1]"
        total, sources = sql.rows(
            con,
            f"SELECT count({value}), count(DISTINCT source) FILTER ({value} IS NOT NULL) FROM unshared",
        )[0]
        # One person is in each source once, and the pair itself says nothing about strangers.
        own = max(sources, 2)
        start = _PRIOR_RECORDS * signal.levels[0].u
        share = f"(greatest(count(*) - {own}, 0) + {start}) / {total + _PRIOR_RECORDS}"
        floor = f"{0.3 * own} / {total + _PRIOR_RECORDS}"
        joins.append(
            f"LEFT JOIN (SELECT {value} AS value, greatest({share}, {floor})::FLOAT AS share FROM unshared GROUP BY 1) "
            f"{name}_counts ON {name}_counts.value = {value}"
        )
        shares.append(f", {name}_counts.share AS {name}_share")
    con.execute(
        f"""CREATE TABLE records AS SELECT unshared.* {"".join(shares)} FROM unshared {" ".join(joins)};
            DROP TABLE unshared"""
    )
