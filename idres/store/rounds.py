"""Rounds: the occasions, such as months, from one to the next of which findings are followed.

No finding is stored. A round's are worked out again from its files and today's people, so an
answer, an undo or an erasure reaches back into every round.
"""

from dataclasses import dataclass, replace
from datetime import datetime

from idres.base import sql
from idres.recipe import Check, parse_recipe
from idres.store import files, runs
from idres.store.files import StoredFile


@dataclass(frozen=True)
class Round:
    began: datetime
    files: list[StoredFile]
    recipe: str
    last_decision: int  # when it began

    @property
    def checks(self) -> tuple[Check, ...]:
        return parse_recipe(self.recipe).checks


def latest(con: sql.Connection, count: int) -> list[Round]:
    """Oldest first. A run begins a round if it has other files than the last, or was said to.

    A file that was put back is the file that it is a copy of, and the runs on those that it undid
    are in no round.
    """
    found = sql.rows(
        con,
        """WITH copies AS (SELECT file_id, source, min(file_id) OVER (PARTITION BY source, added_at, file_name)
                               AS original FROM files),
           undone AS (SELECT f.file_id FROM files f SEMI JOIN copies c
                      ON c.source = f.source AND f.file_id > c.original AND f.file_id < c.file_id),
           finished AS (FROM identity_resolution_runs WHERE status = 'finished'),
           used AS (SELECT run_id, list_sort(list(coalesce(original, file_id))) AS originals
                    FROM (SELECT run_id, unnest(file_ids) AS file_id FROM finished) LEFT JOIN copies USING (file_id)
                    GROUP BY run_id
                    HAVING NOT bool_or(file_id IN (FROM undone)) OR run_id = (SELECT max(run_id) FROM finished))
           SELECT min(finished_at), arg_max(file_ids, run_id), arg_max(recipe, run_id), min(last_decision)
           FROM (SELECT *, sum(begins::INT) OVER (ORDER BY run_id) AS round FROM (
               SELECT *, (notes ->> 'round') IS NOT NULL
                         OR originals IS DISTINCT FROM lag(originals) OVER (ORDER BY run_id) AS begins
               FROM finished JOIN used USING (run_id)))
           GROUP BY round ORDER BY round DESC LIMIT ?""",
        count,
    )
    stored = files.every(con)
    return [
        Round(began, [file for file in stored if file.file_id in file_ids], recipe, decision)
        for began, file_ids, recipe, decision in reversed(found)
    ]


def begin(con: sql.Connection) -> None:
    """The last run begins a round, even if its files are those of the run before."""
    if last := runs.last_good(con):
        con.execute(
            """UPDATE identity_resolution_runs SET notes = json_merge_patch(notes, '{"round": true}')
               WHERE run_id = ?""",
            [last.run_id],
        )


def remember_checks(con: sql.Connection) -> None:
    """Checks change with no run. Until new files come, such a change belongs to the last one."""
    last, checks = runs.last_good(con), files.recipe(con).checks
    if last is None or last.recipe.checks == checks:
        return
    if set(last.file_ids) == {file.file_id for file in files.current(con)}:
        con.execute(
            "UPDATE identity_resolution_runs SET recipe = ? WHERE run_id = ?",
            [replace(last.recipe, checks=checks).to_toml(), last.run_id],
        )
