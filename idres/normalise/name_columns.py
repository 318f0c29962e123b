"""A table's name columns, read a distinct value at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from idres import sql
from idres.normalise import names
from idres.normalise.layout import Layout
from idres.roles import Role

_WORD = r"\p{Latin}[\p{Latin}'’-]*\p{Latin}"
_GIVEN = rf"{_WORD}(?: [A-Za-z]\.?)?"
_PLAIN = rf"^(?:({_GIVEN}) ({_WORD})|({_WORD}), ?({_GIVEN}))$"


@dataclass(frozen=True)
class NameSql:
    """A FROM clause that adds the parsed names to a table, and an expression for each feature."""

    source: str
    lists: dict[str, list[str]]
    usual_name: str
    is_company: str
    display: str


def read_names(
    con: sql.Connection, table: str, layout: Layout, formal_names: Mapping[str, set[str]]
) -> NameSql:
    def cells(role: Role) -> list[str]:
        return [column.cell for column in layout.having(role)]

    fulls = cells(Role.FULL_NAME)[:2]
    for cell in fulls:
        table = _split(con, table, cell)
    firsts, lasts, middles = cells(Role.FIRST_NAME), cells(Role.LAST_NAME), cells(Role.MIDDLE_NAME)
    shown = [f"{cell}_given" for cell in fulls], [f"{cell}_family" for cell in fulls]
    display = _display(
        [
            *zip(firsts[:1] or ["NULL"], lasts[:1] or ["NULL"], strict=True),
            *zip(*shown, strict=True),
        ]
    )
    if firsts and middles:  # J. French Hill goes by French
        first = firsts[0]
        firsts[0] = (
            f"CASE WHEN length(rtrim({first}, '.')) = 1 THEN concat_ws(' ', {first}, {middles[0]}) "
            f"ELSE {first} END"
        )
    givens = firsts + shown[0]
    called = givens + cells(Role.PREFERRED_NAME)
    families = lasts + shown[1] + cells(Role.PREVIOUS_NAME)
    suffixes = cells(Role.SUFFIX)
    _given_lookup(con, _distinct(con, table, called + middles + suffixes), formal_names)
    _family_lookup(con, _distinct(con, table, families))
    joins = [
        f"LEFT JOIN {lookup} AS {alias}{i} ON {alias}{i}.text = {text}"
        for lookup, alias, texts in (
            ("given_lookup", "g", called),
            ("given_lookup", "m", middles),
            ("given_lookup", "s", suffixes),
            ("family_lookup", "f", families),
        )
        for i, text in enumerate(texts)
    ]

    def each(alias: str, texts: Sequence[str], field: str) -> list[str]:
        return [f"{alias}{i}.{field}" for i in range(len(texts))]

    companies = each("g", givens, "is_company") + each("f", families, "is_company")
    return NameSql(
        f"{table} {' '.join(joins)}",
        {
            "givens": each("g", called, "names"),
            "formals": each("g", called, "formals"),
            "initials": each("g", called, "initials"),
            "middles": each("g", givens, "middles") + each("m", middles, "as_middles"),
            "surnames": each("f", families, "names"),
            "surname_parts": each("f", families, "parts"),
            "suffixes": each("g", givens, "suffixes")
            + each("f", families, "suffixes")
            + each("s", suffixes, "as_suffix"),
        },
        usual_name=_any(each("g", called, "usual")),
        is_company=_any(companies + [f"{cell}_company" for cell in fulls]),
        display=f"coalesce({', '.join([display, *fulls])})",
    )


def _any(flags: Sequence[str]) -> str:
    return f"coalesce({' OR '.join(flags) or 'false'}, false)"


def _display(parts: Sequence[tuple[str, str]]) -> str:
    plain = r"CASE WHEN contains(n, '(') THEN trim(regexp_replace(n, ' ?\([^)]*\)', '', 'g')) ELSE n END"
    bare = (
        sql.filled(sql.let("n", f"concat_ws(' ', {given}, {family})", plain))
        for given, family in parts
    )
    return f"coalesce({', '.join(bare)})"


def _split(con: sql.Connection, table: str, cell: str) -> str:
    """Add `<cell>_given` and `<cell>_family`. Only names that are not plain reach Python."""
    special = f"(SELECT unnest({sql.literals(names.SPECIAL_WORDS)}))"
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE split_{cell} AS
        SELECT * EXCLUDE (p, given, family),
               CASE WHEN plain THEN given END AS {cell}_given,
               CASE WHEN plain THEN family END AS {cell}_family, false AS {cell}_company
        FROM (SELECT *, p.a || p.d AS given, p.b || p.c AS family,
                     family <> '' AND lower(family) NOT IN {special}
                     AND lower(split_part(given, ' ', 1)) NOT IN {special} AS plain
              FROM (SELECT *, regexp_extract({cell}, {sql.literal(_PLAIN)}, ['a', 'b', 'c', 'd']) AS p
                    FROM {table}));
        ALTER TABLE split_{cell} DROP plain"""
    )
    rest = _distinct(con, f"split_{cell} WHERE {cell}_family IS NULL", [cell])
    if rest:
        given, family, company = zip(*map(names.split_full_name, rest), strict=True)
        with sql.registered(con, rest={"text": rest, "g": given, "f": family, "co": company}):
            con.execute(
                f"""UPDATE split_{cell} SET {cell}_given = nullif(g, ''),
                    {cell}_family = nullif(f, ''), {cell}_company = co FROM rest WHERE text = {cell}"""
            )
    return f"split_{cell}"


def _distinct(con: sql.Connection, table: str, texts: Sequence[str]) -> list[str]:
    if not texts:
        return []
    union = " UNION ".join(f"SELECT DISTINCT {text} FROM {table}" for text in texts)
    return list(sql.arrow(con, union).column(0).drop_null().to_pylist())


def _given_lookup(con: sql.Connection, texts: list[str], formal: Mapping[str, set[str]]) -> None:
    read = [names.read_given(text) for text in texts]
    formals = [sorted({f for name in given.names for f in formal.get(name, ())}) for given in read]
    _store(
        con,
        "given_lookup",
        texts,
        names=sql.text_lists([given.names for given in read]),
        formals=sql.text_lists(formals),
        initials=sql.text_lists(
            [
                list(dict.fromkeys(given.initials + [name[0] for name in longer[:3]]))
                for given, longer in zip(read, formals, strict=True)
            ]
        ),
        middles=sql.text_lists([given.middles for given in read]),
        as_middles=sql.text_lists([(g.names or g.initials) + g.middles for g in read]),
        suffixes=sql.text_lists([given.suffixes for given in read]),
        as_suffix=sql.text_lists(
            [[found] if len(t) < 5 and (found := names.generation(t)) else [] for t in texts]
        ),
        usual=pa.array([any(name in formal for name in g.names) for g in read], pa.bool_()),
    )


def _family_lookup(con: sql.Connection, texts: list[str]) -> None:
    read = [names.read_family(text) for text in texts]
    _store(
        con,
        "family_lookup",
        texts,
        names=sql.text_lists([family.names for family in read]),
        parts=sql.text_lists([family.parts for family in read]),
        suffixes=sql.text_lists([family.suffixes for family in read]),
    )


def _store(con: sql.Connection, name: str, texts: list[str], **columns: pa.Array) -> None:
    company = pa.array([names.is_company(text) for text in texts], pa.bool_())
    con.register(
        name, pa.table({"text": pa.array(texts, pa.string()), "is_company": company} | columns)
    )
