"""Match questions. A question's status follows from the decisions and the people as they stand."""

from collections.abc import Sequence

import pyarrow as pa

from idres.base import sql
from idres.base.errors import IdresError
from idres.base.graph import Edges
from idres.store import schema

_WITH_PEOPLE = """
    asked AS MATERIALIZED (
        SELECT q.*, a.person, a.active, b.person AS candidate, b.active AS candidate_still_active,
               a.is_company OR b.is_company AS about_a_thing
        FROM {} q JOIN members a USING (record_id) JOIN members b ON b.record_id = q.candidate_id),
    held AS (SELECT person, list(DISTINCT source) AS sources FROM members
             WHERE active AND person IN (SELECT person FROM asked UNION SELECT candidate FROM asked)
             GROUP BY person),
    placed AS (
        SELECT asked.*, coalesce(len(list_intersect(a.sources, b.sources)), 0) AS shared_now,
               least(asked.person, candidate) AS low, greatest(asked.person, candidate) AS high
        FROM asked LEFT JOIN held a USING (person) LEFT JOIN held b ON b.person = candidate)"""


def add(con: sql.Connection, run_id: int, found: pa.Table) -> None:
    """Ask about pairs (a, b) of records, unless the same two people are already in question."""
    # A question is put with records that are still in the files, where the person has any.
    voiced = """(
        WITH voice AS (SELECT person, min(record_id) AS record_id FROM members
                       WHERE active AND person IN (SELECT person FROM members WHERE NOT active) GROUP BY ALL),
        sides AS (SELECT f.*, CASE WHEN ma.active THEN a ELSE x.record_id END AS left_voice,
                         CASE WHEN mb.active THEN b ELSE y.record_id END AS right_voice,
                         coalesce(left_voice, a) AS l, coalesce(right_voice, b) AS r
                  FROM found f JOIN members ma ON ma.record_id = a JOIN members mb ON mb.record_id = b
                  LEFT JOIN voice x ON x.person = ma.person LEFT JOIN voice y ON y.person = mb.person)
        SELECT l AS record_id, CASE WHEN as_given THEN b ELSE r END AS candidate_id, confidence, reason, signals,
               adjustments
        FROM sides WHERE left_voice IS NOT NULL UNION ALL
        SELECT r, l, confidence, reason,
               list_transform(signals, lambda s: struct_update(s, a := s.b, b := s.a)), adjustments
        FROM sides WHERE left_voice IS NULL AND right_voice IS NOT NULL)"""
    with sql.registered(con, found=found):
        con.execute(
            f"""INSERT INTO questions WITH {_WITH_PEOPLE.format(voiced)}
            SELECT {schema.next_id(con, "questions", "question_id") - 1}
                       + row_number() OVER (ORDER BY record_id, confidence DESC, candidate_id),
                   record_id, candidate_id, confidence, reason, signals, {run_id},
                   shared_now, candidate_still_active, 'open', adjustments
            FROM (FROM placed WHERE low <> high AND (low, high) NOT IN (
                      SELECT (least(person, candidate), greatest(person, candidate)) FROM open_questions)
                  QUALIFY row_number() OVER (PARTITION BY low, high ORDER BY confidence DESC, record_id) = 1)"""
        )
    refresh(con)


def drop_unanswered(con: sql.Connection) -> None:
    """Before the links are made afresh. A question about a reused id does not depend on them."""
    con.execute(
        """UPDATE questions SET shared_sources = -1, status = 'expired'
           WHERE status IN ('open', 'expired') AND signals IS NOT NULL"""
    )


def refresh(con: sql.Connection) -> None:
    """An answer that brings a rival into the person puts both sides in one more source."""
    pairs = "(SELECT question_id, record_id, candidate_id, shared_sources, candidate_active FROM questions)"
    con.execute(
        f"""WITH {_WITH_PEOPLE.format(pairs)},
        parted AS (SELECT least(x.person, y.person) AS low, greatest(x.person, y.person) AS high
                   FROM decided_pairs JOIN assignments x ON x.record_id = a
                   JOIN assignments y ON y.record_id = b WHERE NOT same),
        now AS (SELECT question_id, CASE
                    WHEN d.kind = 'same' THEN 'linked' WHEN d.kind = 'different' THEN 'rejected'
                    WHEN NOT active OR (candidate_active AND NOT candidate_still_active)
                         OR about_a_thing OR low = high OR shared_now > shared_sources
                         OR (low, high) IN (SELECT (low, high) FROM parted) THEN 'expired'
                    ELSE 'open' END AS status
                FROM placed LEFT JOIN standing_decisions d USING (question_id))
        UPDATE questions SET status = now.status FROM now
        WHERE now.question_id = questions.question_id AND now.status <> questions.status"""
    )


def open_between(con: sql.Connection, a: int, b: int) -> int | None:
    """The open question about the people of two records, if there is one."""
    found: int | None = sql.scalar(
        con,
        """SELECT min(question_id) FROM open_questions WHERE list_sort([person, candidate]) =
               (SELECT list(person ORDER BY person) FROM assignments WHERE record_id IN (?, ?))""",
        a,
        b,
    )
    return found


def as_now_asked(con: sql.Connection, question_ids: Sequence[int]) -> list[int]:
    """A run asks a question again under a new number. One that is no longer asked is refused."""
    found = sql.rows(
        con,
        """SELECT question_id, status, record_id, candidate_id, a.display_name, b.display_name
           FROM questions JOIN records a USING (record_id) JOIN records b ON b.record_id = candidate_id
           WHERE list_contains(?, question_id)""",
        list(question_ids),
    )
    if len(found) < len(set(question_ids)):
        raise IdresError("That question is gone: one of its records has been erased.")
    numbers = []
    for number, status, a, b, *names in found:
        now = number if status == "open" else open_between(con, a, b)
        if now is None:
            who = " and ".join(name or "someone with no name" for name in names)
            by = "a run or another answer" if status == "expired" else "an answer"
            raise IdresError(
                f"The question about {who} has already been settled by {by}, perhaps in another "
                "tab. Nothing was changed. Look them up on the People page."
            )
        numbers.append(now)
    return numbers


def unscored(con: sql.Connection) -> Edges:
    """The questions that history raised, such as about a reused id. An absence does not answer one."""
    a, b = sql.arrays(
        con,
        "SELECT record_id, candidate_id FROM questions WHERE status IN ('open', 'expired') AND signals IS NULL",
    )
    return a, b


def count_open(con: sql.Connection) -> int:
    """Records in doubt: one with three candidates is one question."""
    return int(
        sql.scalar(con, "SELECT count(DISTINCT record_id) FROM questions WHERE status = 'open'")
    )
