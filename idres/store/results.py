"""What a run starts from, and committing what it found."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idres import sql
from idres.matching.engine import Job, Outcome, SourceFacts
from idres.recipe import Recipe
from idres.store import people, questions, schema
from idres.store.files import StoredFile
from idres.store.lineage import Lineage

_REUSED = "the file gives this id to someone who does not look like its last holder"


@dataclass(frozen=True)
class Found:
    outcome: Outcome
    lineages: Mapping[str, Lineage]  # for each source whose records were built again
    recomputed: bool


def known_records(con: sql.Connection, source: str) -> pa.Table:
    return sql.arrow(con, "FROM records WHERE source = ?", source)


def known_rows(con: sql.Connection, file: StoredFile) -> pa.Table:
    return sql.arrow(con, "SELECT row, record_id FROM record_rows WHERE file_id = ?", file.file_id)


def released_since(con: sql.Connection, last_decision: int) -> sql.Ints:
    """Records that the last run matched under a decision which has since been undone."""
    return sql.arrays(
        con,
        """SELECT unnest(list_append(d.others, d.record_id)) FROM merge_log u
           JOIN merge_log d ON d.decision_id = u.undoes
           WHERE u.decision_id > $1 AND d.decision_id <= $1 AND len(d.others) > 0""",
        last_decision,
    )[0]


def as_job(records: pa.Table, recipe: Recipe, current: list[StoredFile]) -> Job:
    """Records that have left a source count as a source of their own, so that they can be found again."""
    numbers = records["record_id"].to_numpy()
    if not np.array_equal(numbers, np.arange(len(numbers))):
        records = records.take(np.argsort(numbers))
    ordered = sorted(current, key=lambda file: (file.source != recipe.anchor, file.source))
    index = pc.index_in(records["source"], pa.array([file.source for file in ordered]))
    known = index.is_valid().to_numpy()
    source = index.fill_null(len(ordered)).to_numpy().astype(np.int64)
    source = np.where(known & records["active"].to_numpy(), source, source + len(ordered))
    facts = [
        SourceFacts(recipe.source(f.source).one_row_per_person, f.layout.is_log) for f in ordered
    ]
    facts += [SourceFacts(None, fact.is_log, number) for number, fact in enumerate(facts)]
    records = records.drop_columns("source").append_column("source", pa.array(source))
    return Job(records, facts, recipe.matching)


def commit(con: sql.Connection, run_id: int, files: list[StoredFile], found: Found) -> None:
    for file in files:
        if file.source in found.lineages:
            _save_records(con, file, found.lineages[file.source])
    con.execute(
        "UPDATE records SET active = false WHERE active AND NOT list_contains(?, source)",
        [[file.source for file in files]],
    )
    first_link = schema.next_id(con, "links", "link_id")
    if found.recomputed:
        con.execute("DELETE FROM links; DELETE FROM near_misses")
        questions.drop_unanswered(con)
    outcome = found.outcome
    for name, links in outcome.links:
        numbers = pa.array(np.arange(links.num_rows) + first_link)
        first_link += links.num_rows
        with sql.registered(con, new_links=links.append_column("link_id", numbers)):
            con.execute(
                "INSERT INTO links BY NAME SELECT *, ? AS pass, ? AS run_id FROM new_links",
                [name, run_id],
            )
    people.derive(con, files[0].source, after_run=True)
    if outcome.nearest is not None:
        with sql.registered(con, nearest=outcome.nearest):
            con.execute(
                """DELETE FROM near_misses USING nearest n WHERE n.a = near_misses.a AND n.b = near_misses.b;
                   INSERT INTO near_misses FROM nearest"""
            )
    asked = [
        f"SELECT a, b, NULL::DOUBLE AS confidence, '{_REUSED}' AS reason, true AS as_given, "
        "NULL AS signals FROM reused"
    ]
    tables = {
        "reused": pa.concat_tables(
            [_NO_PAIRS, *(lineage.reused for lineage in found.lineages.values())]
        )
    }
    if outcome.questions is not None:
        tables["doubts"] = outcome.questions
        asked.append(
            "SELECT a, b, confidence, array_to_string(list_transform(signals, lambda s: s.words), '; '), "
            "false, signals FROM doubts"
        )
    with sql.registered(con, **tables):
        new = sql.arrow(
            con,
            f"SELECT * REPLACE (signals::{schema.SIGNALS} AS signals) FROM ({' UNION ALL '.join(asked)})",
        )
    if new.num_rows:
        questions.add(con, run_id, new)


def _save_records(con: sql.Connection, file: StoredFile, lineage: Lineage) -> None:
    con.execute("DELETE FROM records WHERE source = ?", [file.source])
    con.execute("DELETE FROM record_rows WHERE file_id = ?", [file.file_id])
    with sql.registered(
        con, traced=lineage.records.drop_columns("fresh"), traced_rows=lineage.rows
    ):
        con.execute("INSERT INTO records BY NAME FROM traced")
        con.execute(
            f"INSERT INTO record_rows SELECT {file.file_id}, row, record_id FROM traced_rows"
        )


_NO_PAIRS = pa.table({side: pa.array([], pa.int64()) for side in "ab"})
