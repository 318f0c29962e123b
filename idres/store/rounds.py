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
    """Oldest first. A run begins a round if it has other files than the last, or was said to."""
    found = sql.rows(
        con,
        """SELECT min(finished_at), any_value(file_ids), arg_max(recipe, run_id), min(last_decision)
           FROM (SELECT *, sum(begins::INT) OVER (ORDER BY run_id) AS round FROM (
               SELECT *, (notes ->> 'round') IS NOT NULL OR list_sort(file_ids) IS DISTINCT FROM
                         lag(list_sort(file_ids)) OVER (ORDER BY run_id) AS begins
               FROM identity_resolution_runs WHERE status = 'finished'))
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
