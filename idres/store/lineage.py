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
    with sql.registered(con, built=built, known=known):
        con.execute(f"CREATE OR REPLACE TEMP VIEW new AS SELECT * {padded} FROM built")
        reissued = _by_rows(con, known_rows) if known_rows is not None else _by_keys(con)
        changed = " OR ".join(f"n.{name} IS DISTINCT FROM k.{name}" for name in FEATURES)
        con.execute(
            f"""CREATE OR REPLACE TEMP TABLE traced AS
            SELECT n.key, coalesce(k.record_id, {next_id - 1} + row_number() OVER (
                       PARTITION BY k.record_id IS NULL ORDER BY length(n.key), n.key)) AS record_id,
                   k.record_id IS NULL OR NOT k.active OR {changed} AS fresh
            FROM new n LEFT JOIN same USING (key) LEFT JOIN known k USING (record_id)"""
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
    with sql.registered(con, known_rows=known_rows):
        con.execute(
            """CREATE OR REPLACE TEMP TABLE same AS
               SELECT min(key) AS key, record_id FROM (
                   SELECT key, min(record_id) AS record_id
                   FROM (SELECT key, unnest(rows) AS row FROM built) JOIN known_rows USING (row) GROUP BY key)
               GROUP BY record_id;
               CREATE OR REPLACE TEMP TABLE reused AS FROM same LIMIT 0"""
        )
    return 0


def _by_keys(con: sql.Connection) -> int:
    """By id, or by cells where there is none; an id that names someone else now does not count."""
    born_apart = "n.dobs IS NOT NULL AND k.dobs IS NOT NULL AND NOT shares(n.dobs, k.dobs) AND NOT any_digit_off(n.dobs, k.dobs)"
    renamed = (
        "n.surnames IS NOT NULL AND k.surnames IS NOT NULL AND NOT shares(n.surnames, k.surnames)"
    )
    vouched = "shares(n.surnames, k.surnames) AND (shares(n.dobs, k.dobs) OR shares(n.emails, k.emails) OR shares(n.gov_tails, k.gov_tails))"
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE keyed AS
        SELECT key, record_id, active, starts_with(key, 'id:') AS by_id,
               CASE WHEN n.givens IS NOT DISTINCT FROM k.givens AND n.surnames IS NOT DISTINCT FROM k.surnames THEN false
                    ELSE ({likeness.strangers("n", "k")} AND NOT ({vouched})) OR ({renamed} AND {born_apart}) END AS stranger
        FROM new n JOIN known k USING (key)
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
            SELECT key, record_id FROM keyed WHERE NOT stranger AND NOT (by_id AND {reissued});
        -- A row with no id whose other cells changed is still known by its name and contacts.
        INSERT INTO same
        WITH arrived AS (SELECT who, key,
                                count(*) OVER (PARTITION BY who) AS alike FROM new ANTI JOIN same USING (key)),
             departed AS (SELECT who, record_id, count(*) OVER (PARTITION BY who) AS alike
                          FROM known ANTI JOIN same USING (record_id) WHERE active)
        SELECT key, record_id FROM arrived JOIN departed USING (who, alike) WHERE alike = 1"""
    )
    return int(strangers) if reissued else 0
