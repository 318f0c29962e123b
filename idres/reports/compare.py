"""Two files, compared by following people: who is in one only, and what changed for the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import pyarrow as pa

from idres.base import sql
from idres.base.errors import IdresError
from idres.comparing import changes, control_totals, outcome, pairing
from idres.comparing.control_totals import ControlTotal
from idres.comparing.outcome import PairOutcome
from idres.comparing.pairing import LeftOut
from idres.comparing.stayers import STAYERS, Stayers
from idres.fields import employee_id
from idres.fields.hire_date import HIRE_DATE
from idres.merging import duplicates, families, plan, snapshots, values
from idres.recipe import Recipe, Reducer
from idres.reports import exports, masking
from idres.store import files
from idres.store.files import StoredFile

TABLES = (
    "only_in_old",
    "only_in_new",
    "awaiting_review",
    "changes",
    "crosswalk",
    "duplicates_to_fix",
    "translations",
    "not_compared",
)
_LEADING = ("master_id", "name", "external_id", "source_file", "source_row")
_TRAILING = ("nearest_candidate", "nearest_confidence", "note")


@dataclass(frozen=True)
class Side:
    file_id: int
    label: str
    source: str
    is_current: bool


@dataclass(frozen=True)
class Bridge:
    """start - leavers - awaiting_old + awaiting_new + joiners = end, in people."""

    start: int
    leavers: int
    awaiting_old: int
    awaiting_new: int
    joiners: int
    end: int


@dataclass(frozen=True)
class FileComparison:
    old: StoredFile
    new: StoredFile
    bridge: Bridge
    tables: dict[str, pa.Table]
    change_counts: list[dict[str, Any]]  # column, kind, people
    fields: list[str]
    mover_fields: list[str]
    movers: int
    pairs: list[PairOutcome]
    not_compared: list[LeftOut]
    control_totals: list[ControlTotal]
    duplicates: int
    early_joiners: int  # hired before the older file was made, yet not in it
    inputs: list[plan.Input]
    sums: dict[str, dict[str, Decimal]]  # for each list of people, each summed column's total
    snapshots: bool  # the two look like exports of one system
    rosters: list[str]  # in words, if they are two companies' with clashing numbers
    dependants: int  # left out, since only one file lists them

    @property
    def names(self) -> tuple[str, str]:
        if self.old.source == self.new.source:
            return "the older file", "the newer file"
        return self.old.source, self.new.source

    @property
    def totals(self) -> list[str]:
        """The columns that are sums or counts."""
        return [i.column.name for i in self.inputs if i.reducer in (Reducer.SUM, Reducer.COUNT)]

    def titles(self) -> dict[str, str]:
        old, new = self.names
        shown: tuple[str, ...] = (
            f"Only in {old}",
            f"Only in {new}",
            "Awaiting review",
            "Changes",
            "In both",
        )
        shown += ("Duplicates to fix", "Translations", "Not compared")
        return dict(zip(TABLES, shown, strict=True))

    def steps(self) -> list[tuple[str, int]]:
        """The bridge, with what leaves as a negative number."""
        bridge, (old, new) = self.bridge, self.names
        return [
            (f"In {old}", bridge.start),
            (f"Only in {old}", -bridge.leavers),
            (f"Awaiting review, {old}", -bridge.awaiting_old),
            (f"Awaiting review, {new}", bridge.awaiting_new),
            (f"Only in {new}", bridge.joiners),
            (f"In {new}", bridge.end),
        ]

    def remarks(self) -> list[str]:
        said = (
            f"{self.dependants:,} dependant(s) are left out, since only one file lists dependants."
        )
        return self.rosters + [said] * bool(self.dependants)

    def signs(self) -> list[str]:
        """What would point to a faulty migration, if these are two exports of one system."""
        found = [
            f"{words.format(file.file_name)}: {', '.join(names)}."
            for side, file in (("old", self.old), ("new", self.new))
            for lone, words in (
                (True, "Columns only in {}"),
                (False, "Other columns of {} that were not compared"),
            )
            if (
                names := [
                    one.column
                    for one in self.not_compared
                    if one.side == side and (one.why == pairing.ONE_SIDED) == lone
                ]
            )
        ]
        if self.duplicates:
            found.append(
                f"{self.duplicates:,} record(s) repeat someone who is already in the same file."
            )
        if self.early_joiners:
            found.append(
                f"{self.early_joiners:,} people are only in {self.new.file_name}, yet were hired "
                f"before {self.old.file_name} was made."
            )
        return found

    @property
    def key(self) -> str:
        return _key(self.old, self.new)


def sides(con: sql.Connection) -> list[Side]:
    """Each source in the result, with every export of it that has been matched, the oldest first."""
    found = []
    for current in plan.for_result(con).files:
        had = exports.of_source(con, current.source, matched_only=True)
        for export in had:
            file, is_current = export.file, export.file.file_id == current.file_id
            which = export.label + " (current)" * is_current if len(had) > 1 else file.file_name
            found.append(Side(file.file_id, f"{file.source}, {which}", file.source, is_current))
    return found


def compare(
    con: sql.Connection,
    old_id: int,
    new_id: int,
    mover_fields: Sequence[str] | None = None,
    limit: int | None = None,
    pages: Sequence[tuple[str, int]] = (),
) -> FileComparison:
    """With `limit`, one page of each table: the first, or the one that `pages` gives, from 0."""
    if old_id == new_id:
        raise IdresError("Choose two different files to compare.")
    stored = {file.file_id: file for file in files.every(con)}
    if not {old_id, new_id} <= stored.keys():
        raise IdresError("One of those files has been erased. Choose two others.")
    old, new = stored[old_id], stored[new_id]
    recipe = files.recipe(con)
    both = plan.for_files(_as_written(recipe, old.source), [old, new], comparing=True)
    _place_people(con, old, new)
    dependants = _leave_out_dependants(con, old, new)
    inputs, stayed = pairing.inputs(both), "SELECT person FROM placed WHERE state = 'both'"
    con.execute(f"CREATE TEMP TABLE {STAYERS} AS FROM {values.side_by_side(both, inputs, stayed)}")
    paired = pairing.pair_up(Stayers(con), both, inputs, recipe.source(old.source))
    fields, pairs = changes.compared(paired), paired.pairs
    changes.find(con, fields, recipe.matching.nicknames)
    early = _early_joiners(old, new)
    queries = {
        "only_in_old": _listing(both, "old", "only"),
        "only_in_new": _listing(both, "new", "only", early),
        "awaiting_review": " UNION ALL BY NAME ".join(
            f"({_listing(both, side, 'awaiting')})" for side in ("old", "new")
        ),
        "changes": """SELECT master_id_of(person) AS master_id, name, old_id, new_id, changed.* EXCLUDE (person)
                      FROM changed JOIN placed USING (person) ORDER BY person, "column" """,
        "crosswalk": """SELECT master_id_of(person) AS master_id, name, old_id, new_id,
                               old_row AS old_source_row, new_row AS new_source_row
                        FROM placed WHERE state = 'both' ORDER BY person""",
        "duplicates_to_fix": f"""FROM ({duplicates.to_fix(plan.for_result(con))})
            WHERE list_contains({sql.literals(_current(con, old, new))}, source)""",
    }
    tables = {
        name: sql.arrow(
            con,
            f"FROM ({query}) LIMIT {limit} OFFSET {limit * dict(pages).get(name, 0)}"
            if limit
            else query,
        )
        for name, query in queries.items()
    }
    if limit:  # for a page
        masks = masking.masks(both)
        masks |= {pair.old.name: masks[pair.new.name] for pair in pairs if pair.new.name in masks}
        tables = {name: masking.masked(table, masks) for name, table in tables.items()}
    outcomes = outcome.of_pairs(con, pairs)
    tables["translations"] = outcome.as_table(outcomes)
    tables["not_compared"] = _not_compared(paired.left_out, old, new)
    operands = [side for pair in pairs for side in (pair.old, pair.new)]
    rosters = snapshots.two_rosters(con, both)
    moves = [
        f.name for f in fields if (f.role.moves if mover_fields is None else f.name in mover_fields)
    ]
    counts = sql.rows(
        con,
        """SELECT count(old_row), count(*) FILTER (state = 'only' AND old_row IS NOT NULL),
                  count(*) FILTER (state = 'awaiting' AND old_row IS NOT NULL),
                  count(*) FILTER (state = 'awaiting' AND new_row IS NOT NULL),
                  count(*) FILTER (state = 'only' AND new_row IS NOT NULL), count(new_row) FROM placed""",
    )[0]
    movers = """SELECT count(DISTINCT person) FROM changed
                WHERE kind = 'changed' AND list_contains(?::VARCHAR[], "column")"""
    return FileComparison(
        old,
        new,
        Bridge(*counts),
        tables,
        sql.dicts(
            con,
            'SELECT "column", kind, count(*) AS people FROM changed GROUP BY ALL ORDER BY 3 DESC, 1, 2',
        ),
        [field.name for field in fields],
        moves,
        sql.scalar(con, movers, moves),
        outcomes,
        paired.left_out,
        [total for file in (old, new) for total in control_totals.of_file(con, file, operands)],
        sql.scalar(con, f"SELECT count(*) FROM ({queries['duplicates_to_fix']})"),
        sql.scalar(
            con,
            f"SELECT count(*) FROM placed WHERE state = 'only' AND old_row IS NULL AND person IN ({early})",
        )
        if early
        else 0,
        both.inputs,
        _sums(con, both),
        old.source == new.source or bool(snapshots.alike(both) and not rosters),
        snapshots.about_rosters(rosters),
        dependants,
    )


def _as_written(recipe: Recipe, name: str) -> Recipe:
    """A change shows the old file's own value, so its code lists are applied later."""
    source = recipe.source(name)
    columns = {header: replace(column, translate={}) for header, column in source.columns.items()}
    return recipe.with_source(replace(source, columns=columns))


def _current(con: sql.Connection, *compared: StoredFile) -> list[str]:
    """The sources of those that are in the result. Only their duplicates can still be fixed."""
    in_result = {file.file_id for file in plan.for_result(con).files}
    return [file.source for file in compared if file.file_id in in_result]


def _not_compared(left_out: Sequence[LeftOut], old: StoredFile, new: StoredFile) -> pa.Table:
    rows = [
        {"side": one.side, "file": (old if one.side == "old" else new).file_name} | vars(one)
        for one in left_out
    ]
    return pa.Table.from_pylist(
        rows, pa.schema(dict.fromkeys(("side", "file", "column", "why"), pa.string()))
    )


def _sums(con: sql.Connection, both: plan.Plan) -> dict[str, dict[str, Decimal]]:
    found: dict[str, dict[str, Decimal]] = {
        "only_in_old": {},
        "only_in_new": {},
        "awaiting_review": {},
    }
    for one in (one for one in both.inputs if one.reducer == Reducer.SUM):
        lists = {
            "only": "only_in_old" if one.file is both.files[0] else "only_in_new",
            "awaiting": "awaiting_review",
        }
        for state, total in sql.rows(
            con,
            f"""SELECT state, coalesce(sum({one.column.number()}), 0) FROM {values.rows_of(one.file)}
                JOIN placed USING (person) WHERE state <> 'both' GROUP BY state""",
        ):
            found[lists[state]][f"{one.column.name} in {one.file.source}"] = total
    return found


def _key(old: StoredFile, new: StoredFile) -> str:
    """Notes belong to a pair of sources, whichever way round they are compared."""
    return ":".join(sorted((old.source, new.source)))


def _place_people(con: sql.Connection, old: StoredFile, new: StoredFile) -> None:
    """Make `placed`: each person of either file as 'both', 'awaiting' review, or 'only' in one."""

    def people_in(file: StoredFile, side: str) -> str:
        written = (employee_id.written(file.layout) or ["NULL::VARCHAR"])[0]
        return f"""SELECT person, min(row) AS {side}_row, min(record_id) AS {side}_record,
                          nullif(array_to_string(list_sort(list_distinct(list({written}))), '; '), '') AS {side}_id
                   FROM {values.rows_of(file)} GROUP BY person"""

    con.execute(
        f"""CREATE TEMP TABLE placed AS
        WITH sides AS MATERIALIZED (
            SELECT s.*, display_name AS name
            FROM (FROM ({people_in(old, "old")}) FULL JOIN ({people_in(new, "new")}) USING (person)) s
            JOIN records ON record_id = coalesce(new_record, old_record)),
        near AS (
            SELECT person AS x, candidate AS y, confidence, true AS asked FROM open_questions UNION ALL
            SELECT x.person, y.person, confidence, false FROM near_misses
            JOIN assignments x ON x.record_id = a JOIN assignments y ON y.record_id = b WHERE confidence >= 0.001),
        across AS (
            SELECT own.person, asked, confidence, concat_ws(' ', other.name, '(' || CASE
                       WHEN own.old_row IS NULL THEN coalesce(other.old_id, 'row ' || other.old_row)
                       ELSE coalesce(other.new_id, 'row ' || other.new_row) END || ')') AS candidate
            FROM (FROM near UNION ALL SELECT y, x, confidence, asked FROM near)
            JOIN sides own ON own.person = x JOIN sides other ON other.person = y
            WHERE (own.old_row IS NULL AND other.old_row IS NOT NULL)
               OR (own.new_row IS NULL AND other.new_row IS NOT NULL)
            QUALIFY row_number() OVER (PARTITION BY own.person ORDER BY asked DESC, confidence DESC, y) = 1),
        noted AS (SELECT person, arg_max(note, noted_at) AS note FROM notes JOIN assignments USING (record_id)
                  WHERE comparison = {sql.literal(_key(old, new))} GROUP BY person)
        SELECT sides.*, candidate, round(confidence, 4) AS confidence, nullif(note, '') AS note,
               CASE WHEN old_row IS NOT NULL AND new_row IS NOT NULL THEN 'both'
                    WHEN asked THEN 'awaiting' ELSE 'only' END AS state
        FROM sides LEFT JOIN across USING (person) LEFT JOIN noted USING (person)"""
    )


def _leave_out_dependants(con: sql.Connection, old: StoredFile, new: StoredFile) -> int:
    """A file that lists no dependants does not lack them, if it has their subscriber. Returns how many."""
    if plan.lists_families(old) == plan.lists_families(new):
        return 0
    covered = families.dependants_of("SELECT person FROM placed WHERE state <> 'only'")
    return int(
        sql.scalar(con, f"DELETE FROM placed WHERE state = 'only' AND person IN ({covered})")
    )


def _listing(both: plan.Plan, side: str, state: str, early: str = "") -> str:
    """The people in one file only, each with that file's values and totals."""
    file = both.files[side == "new"]
    own = [one for one in both.inputs if one.file is file and not one.needs_reducer]
    taken = {*_LEADING, *_TRAILING, "hired_before_old_file"}
    labels = [
        *_LEADING,
        *(plan.free_name(one.column.name, "file", taken) for one in own),
        *_TRAILING,
    ]
    cells = [
        *("master_id_of(person)", "name", f"{side}_id", sql.literal(file.file_name), f"{side}_row"),
        *(one.shown() for one in own),
        *("candidate", "confidence", "note"),
    ]
    if early:
        labels.append("hired_before_old_file")
        cells.append(f"person IN ({early})")
    listed = f"FROM placed WHERE state = '{state}' AND {side}_row IS NOT NULL"
    source = values.side_by_side(both, own, listed, f"SELECT person {listed}")
    return sql.renamed(f"SELECT {', '.join(cells)} FROM {source} ORDER BY person", labels)


def _early_joiners(old: StoredFile, new: StoredFile) -> str:
    """The older file was made no earlier than nearly all its hire dates; a few may lie ahead."""
    before, after = (file.layout.having(HIRE_DATE) for file in (old, new))
    if not before or not after:
        return ""
    made = f"SELECT quantile_disc({before[0].date()}, 0.98) FROM {old.cells}"
    return f"SELECT person FROM {values.rows_of(new)} WHERE {after[0].date()} < ({made})"
