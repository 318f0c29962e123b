"""The list of runs."""

import datetime as dt
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from idres.base import sql
from idres.recipe import Recipe, parse_recipe
from idres.store import schema
from idres.store.files import StoredFile


@dataclass(frozen=True)
class Run:
    run_id: int
    recipe: Recipe
    file_ids: list[int]
    last_decision: int
    model: str
    notes: dict[str, Any]  # warnings, timings and counts
    finished_at: dt.datetime


def start(con: sql.Connection, recipe: Recipe, files: Sequence[StoredFile]) -> int:
    run_id = schema.next_id(con, "identity_resolution_runs", "run_id")
    con.execute(
        """INSERT INTO identity_resolution_runs
               (run_id, status, started_at, recipe, file_ids, file_names, last_decision)
           SELECT ?, 'running', current_localtimestamp(), ?, ?, ?, coalesce(max(decision_id), 0)
           FROM merge_log""",
        [run_id, recipe.to_toml(), [f.file_id for f in files], [f.file_name for f in files]],
    )
    return run_id


def finish(con: sql.Connection, run_id: int, model: str, notes: dict[str, Any]) -> None:
    con.execute(
        """UPDATE identity_resolution_runs SET status = 'finished', model = ?, notes = ?,
           finished_at = current_localtimestamp() WHERE run_id = ?""",
        [model, json.dumps(notes), run_id],
    )


def fail(con: sql.Connection, error: str) -> None:
    con.execute(
        """UPDATE identity_resolution_runs SET status = 'failed', error = ?,
           finished_at = current_localtimestamp() WHERE status = 'running'""",
        [error],
    )


def fail_abandoned(con: sql.Connection) -> None:
    """A run keeps the file open, so one that is 'running' when the file is opened has died."""
    if sql.scalar(con, "SELECT 1 FROM identity_resolution_runs WHERE status = 'running'"):
        fail(con, "The run was interrupted before it finished.")


def last_good(con: sql.Connection) -> Run | None:
    found = sql.rows(
        con,
        """SELECT run_id, recipe, file_ids, last_decision, model, notes, finished_at FROM identity_resolution_runs
           WHERE status = 'finished' ORDER BY run_id DESC LIMIT 1""",
    )
    if not found:
        return None
    run_id, recipe, file_ids, last_decision, model, notes, finished_at = found[0]
    return Run(
        run_id, parse_recipe(recipe), file_ids, last_decision, model, json.loads(notes), finished_at
    )
