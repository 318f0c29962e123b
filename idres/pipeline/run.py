"""One run: read the workspace, match in a scratch database, and commit the result in one step."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idres.base import sql
from idres.base.errors import Cancelled, IdresError
from idres.base.parallel import each, in_background
from idres.base.progress import Progress
from idres.matching.engine import Outcome, match
from idres.matching.model import Model
from idres.merging import views
from idres.pipeline import carrying, posing
from idres.recipe import Recipe
from idres.records import lineage
from idres.records.building import Records, build_records
from idres.records.keying import key_rows
from idres.reports import id_warnings, warnings
from idres.store import files, questions, runs, saving, trouble
from idres.store.database import Database
from idres.store.files import StoredFile


def run(database: Database, progress: Progress) -> None:
    with database.run():
        with database.writing(by_run=True) as con:
            recipe, current = files.recipe(con), files.current(con)
            if not current:
                raise IdresError("There are no files to match yet. Add one or more first.")
            run_id = runs.start(con, recipe, current)
        try:
            _match_and_commit(database, run_id, recipe, current, progress)
        except BaseException as error:
            failure = _explained(error, progress, database.folder)
            with suppress(IdresError), database.writing(by_run=True) as con:
                # If the disk is full this fails too, and the next opening marks the run.
                runs.fail(
                    con, str(failure) if isinstance(failure, IdresError) else "The run stopped."
                )
            if failure is error:
                raise
            raise failure from error


def _explained(error: BaseException, progress: Progress, folder: Path | None) -> BaseException:
    if progress.cancelled:  # an interrupted query surfaces as whatever its caller makes of it
        return Cancelled()
    if isinstance(error, IdresError):
        return error
    return trouble.in_use(error.__cause__ or error, folder) or error  # Splink wraps DuckDB's errors


def _match_and_commit(
    database: Database,
    run_id: int,
    recipe: Recipe,
    current: list[StoredFile],
    progress: Progress,
) -> None:
    with database.reading() as con, sql.connect(None, database.spill_folder("run")) as scratch:
        progress.watch(scratch)
        progress.stage("records")
        in_background(import_module, "idres.matching.splink_model")
        last = runs.last_good(con)
        recomputed = last is None or not recipe.matches_like(last.recipe)
        rebuilt = [f for f in current if recomputed or not last or f.file_id not in last.file_ids]
        stored = saving.stored_records(con)
        lineages, notes = _trace(con, scratch, recipe, stored, rebuilt, recomputed, progress)
        problem = posing.pose(saving.with_lineages(stored, lineages), recipe, current)
        first_new = stored.num_rows
        del stored
        doubts = carrying.doubts(con, problem, lineages, first_new)
        problem = carrying.carried_over(
            con, problem, lineages, doubts, None if recomputed else last
        )
        if pc.any(problem.records["fresh"]).as_py():
            outcome = match(scratch, problem, progress)
        else:
            outcome = Outcome(model=problem.model or Model())
        del problem
    progress.stage("saving")
    with database.writing(by_run=True) as con:
        before = questions.count_open(con)
        saving.commit(con, run_id, current, saving.Found(outcome, lineages, doubts, recomputed))
        notes += warnings.after_run(con, recipe, current, last, before)
        facts = {
            "warnings": notes,
            "seconds": progress.seconds(),
            "pairs_compared": outcome.compared,
            "questions": questions.count_open(con),
        }
        runs.finish(con, run_id, outcome.model.to_json(), facts)
        views.refresh(con)
        progress.check()


def _trace(
    con: sql.Connection,
    scratch: sql.Connection,
    recipe: Recipe,
    stored: pa.Table,
    rebuilt: list[StoredFile],
    recomputed: bool,
    progress: Progress,
) -> tuple[dict[str, lineage.Lineage], list[str]]:
    """Build the records of new files. Ids are given in an order that the files' order cannot move."""
    rebuilt = sorted(rebuilt, key=lambda file: (file.source != recipe.anchor, file.source))
    known = {file.source: saving.known_records(stored, file.source) for file in rebuilt}

    def build(loaded: tuple[StoredFile, pa.Table]) -> tuple[Records, sql.Ints, sql.Ints]:
        file, cells = loaded
        progress.check()
        with scratch.cursor() as own:
            progress.watch(own)
            rows = key_rows(own, cells, file.layout, recipe.source(file.source), recipe.matching)
            kept = np.full(cells.num_rows, -1)
            if not recomputed:
                kept = lineage.unchanged(rows, known[file.source])
            built = build_records(rows.taken(np.flatnonzero(kept < 0)))
            return built, cells["row"].to_numpy(), kept

    next_id = stored.num_rows
    lineages, notes = {}, []
    for file, (built, numbers, kept) in zip(
        rebuilt, each(build, [(f, files.load(con, f).data) for f in rebuilt]), strict=True
    ):
        known_rows = saving.known_rows(con, file) if file.matched else None
        traced = lineage.trace(
            scratch, built, numbers, kept, known[file.source], known_rows, next_id
        )
        next_id += traced.added
        lineages[file.source] = traced
        notes += id_warnings.about(file, built.shared_ids, traced.ids)
    return lineages, notes


def why_stale(con: sql.Connection) -> str | None:
    last = runs.last_good(con)
    if last and set(last.file_ids) != {file.file_id for file in files.current(con)}:
        return "The files have changed"
    if last and not files.recipe(con).matches_like(last.recipe):
        return "The roles or matching settings have changed"
    if last and len(saving.released_since(con, last.last_decision)):
        return "A decision has been undone"
    return None
