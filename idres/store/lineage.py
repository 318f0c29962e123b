"""Which of a source's known records each record of its new file is. This runs in a scratch database."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idres import sql
from idres.normalise import likeness
from idres.normalise.records import FEATURES

_FEWEST_REISSUED = 3


@dataclass(frozen=True)
class Lineage:
    records: pa.Table  # all of the source's records, active or not, each marked `fresh` or not
    rows: pa.Table  # `row` and `record_id` for the new file
    reused: pa.Table  # pairs (a, b): a new record that has an earlier, different person's id
    reissued: int  # how many ids changed hands, if most of them did


def trace(
    con: sql.Connection, built: pa.Table, known: pa.Table, known_rows: pa.Table | None, next_id: int
) -> Lineage:
    """`known_rows` is given when the file is the same one, read under other roles."""
    if not known.num_rows:
        return _first(built, next_id)
    padded = "".join(f", NULL::VARCHAR[] AS {n}" for n in FEATURES if n not in built.column_names)
    held = [n for n in FEATURES if n in built.column_names or known[n].null_count < known.num_rows]
    facts = ", ".join(likeness.STRANGER_FEATURES)
    compared = f"key, who, {facts}, hash({', '.join(held)}) AS digest"
    with sql.registered(con, built=built, known=known):
        con.execute(
            f"""CREATE OR REPLACE TEMP TABLE new AS SELECT {compared} FROM (SELECT * {padded} FROM built);
                CREATE OR REPLACE TEMP TABLE old AS SELECT record_id, active, {compared} FROM known"""
        )
        reissued = _by_rows(con, known_rows) if known_rows is not None else _by_keys(con)
        con.execute(
            f"""CREATE OR REPLACE TEMP TABLE traced AS
            SELECT n.key, coalesce(k.record_id, {next_id - 1} + row_number() OVER (
                       PARTITION BY k.record_id IS NULL ORDER BY length(n.key), n.key)) AS record_id,
                   k.record_id IS NULL OR NOT k.active OR n.digest <> k.digest AS fresh
            FROM new n LEFT JOIN same USING (key) LEFT JOIN old k USING (record_id)"""
        )
        records = sql.arrow(
            con,
            """SELECT * EXCLUDE (rows), list_min(rows) AS source_row, true AS active
               FROM built JOIN traced USING (key) UNION ALL BY NAME
               SELECT * REPLACE (false AS active), false AS fresh FROM known ANTI JOIN traced USING (record_id)""",
        )
        rows = sql.arrow(
            con, "SELECT unnest(rows) AS row, record_id FROM built JOIN traced USING (key)"
        )
    reused = sql.arrow(
        con, "SELECT t.record_id AS a, r.record_id AS b FROM reused r JOIN traced t USING (key)"
    )
    return Lineage(records, rows, reused, reissued)


def _first(built: pa.Table, next_id: int) -> Lineage:
    """Ids follow the keys, so that row order cannot move them."""
    order = pa.table({"size": pc.utf8_length(built["key"]), "key": built["key"]})
    built = built.take(pc.sort_indices(order, [("size", "ascending"), ("key", "ascending")]))
    ids, rows = pa.array(np.arange(built.num_rows) + next_id), built["rows"].combine_chunks()
    true = pa.array(np.ones(built.num_rows, bool))
    added = {
        "record_id": ids,
        "fresh": true,
        "active": true,
        "source_row": pc.list_element(rows, 0),
    }
    records = built.drop_columns("rows")
    for name, column in added.items():
        records = records.append_column(name, column)
    by_row = pa.table(
        {"row": pc.list_flatten(rows), "record_id": ids.take(pc.list_parent_indices(rows))}
    )
    return Lineage(records, by_row, pa.table({"a": ids[:0], "b": ids[:0]}), 0)


def _by_rows(con: sql.Connection, known_rows: pa.Table) -> int:
    """If other roles split a record, it goes on as the part that has its name."""
    with sql.registered(con, known_rows=known_rows):
        con.execute(
            """CREATE OR REPLACE TEMP TABLE same AS
               SELECT arg_min(n.key, (n.display_name IS DISTINCT FROM k.display_name, n.key)) AS key, record_id
               FROM (SELECT key, display_name, min(record_id) AS record_id
                     FROM (SELECT key, display_name, unnest(rows) AS row FROM built)
                     JOIN known_rows USING (row) GROUP BY ALL) n
               JOIN known k USING (record_id) GROUP BY record_id;
               CREATE OR REPLACE TEMP TABLE reused AS FROM same LIMIT 0"""
        )
    return 0


def _by_keys(con: sql.Connection) -> int:
    """By id, or by cells where there is none; an id that names someone else now does not count."""
    stranger = likeness.strangers("n", "k")
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE keyed AS
        SELECT key, record_id, active, starts_with(key, 'id:') AS by_id,
               CASE WHEN n.digest = k.digest THEN false ELSE {stranger}
                    -- With no name to go by, an address that was another record's gives it away.
                    OR (n.surnames IS NULL AND NOT shares(n.emails, k.emails) AND
                        coalesce(n.emails[1] IN (SELECT emails[1] FROM old WHERE active), false))
                    END AS stranger
        FROM new n JOIN old k USING (key)
        QUALIFY row_number() OVER (PARTITION BY key ORDER BY active DESC, stranger, record_id DESC) = 1"""
    )
    shared, strangers = sql.rows(
        con, "SELECT count(*), count(*) FILTER (stranger) FROM keyed WHERE by_id AND active"
    )[0]
    reissued = strangers >= _FEWEST_REISSUED and 2 * strangers > shared
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE reused AS
            SELECT key, record_id FROM keyed WHERE stranger AND active AND NOT {reissued};
        CREATE OR REPLACE TEMP TABLE same AS
            SELECT key, record_id FROM keyed WHERE NOT stranger AND NOT (by_id AND {reissued})"""
    )
    if not sql.scalar(con, "SELECT count(who) FROM new"):
        return int(strangers * reissued)
    # A row with no id whose other cells changed is still known by its contacts, or by its name.
    for known_by in ("who", "givens[1] || ' ' || surnames[1]"):
        alone = f"who IS NOT NULL QUALIFY count(*) OVER (PARTITION BY {known_by}) = 1"
        con.execute(
            f"""INSERT INTO same SELECT n.key, k.record_id
                FROM (SELECT *, {known_by} AS known_by FROM new ANTI JOIN same USING (key) WHERE {alone}) n
                JOIN (SELECT *, {known_by} AS known_by FROM old ANTI JOIN same USING (record_id)
                      WHERE active AND {alone}) k USING (known_by)
                WHERE NOT {stranger} AND (n.who = k.who OR n.emails IS NULL OR k.emails IS NULL
                                          OR shares(n.emails, k.emails))"""
        )
    return int(strangers * reissued)
