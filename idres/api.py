"""The Python API. `idres/__init__.py` lists what is public."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from idres import jobs
from idres.base import sql
from idres.base.errors import IdresError
from idres.base.progress import Progress
from idres.export import delivery, resolved
from idres.jobs import Named, PathLike, Table
from idres.reports.merged import Selection
from idres.reports.summary import summarise
from idres.store import decisions, people
from idres.workspace import Workspace


@dataclass(frozen=True)
class Result:
    """The output files of the same names, as DataFrames, and summary.json as a dict."""

    resolved_employees: pd.DataFrame
    source_mappings: pd.DataFrame
    resolution_conflicts: pd.DataFrame
    summary: dict[str, Any]


@dataclass(frozen=True)
class Comparison:
    """The output files of the same names, as DataFrames, and the bridge's counts of people."""

    only_in_old: pd.DataFrame
    only_in_new: pd.DataFrame
    awaiting_review: pd.DataFrame
    changes: pd.DataFrame
    crosswalk: pd.DataFrame
    bridge: dict[str, int]


def resolve(
    files: Table | Sequence[Table] | Mapping[str, Table],
    *,
    anchor: PathLike | None = None,
    out: PathLike | None = None,
    workspace: PathLike | None = None,
    recipe: PathLike | None = None,
    excel: bool = False,
) -> Result:
    """Match paths or DataFrames. A mapping names each source; otherwise a file's stem does."""
    tables: list[Named]
    if isinstance(files, str | os.PathLike | pd.DataFrame):
        tables = [(None, files)]
    elif isinstance(files, Mapping):
        tables = list(files.items())
    else:
        tables = [(None, table) for table in files]
    if out:
        delivery.check_folder(Path(out))
    with Workspace(Path(workspace) if workspace else None) as opened:
        jobs.match(opened, tables, anchor, jobs.load_recipe(recipe), Progress())
        if out:
            opened.read(jobs.export, Path(out), jobs.paths_of(tables), excel=excel)
        return opened.read(_result)


def compare(
    old: Table, new: Table, *, out: PathLike | None = None, recipe: PathLike | None = None
) -> Comparison:
    """Who is in one file only, and what changed for the rest."""
    folder = Path(out) if out else None
    found, _ = jobs.compare_files(
        (None, old), (None, new), jobs.load_recipe(recipe), folder, Progress()
    )
    frames = {name: table.to_pandas() for name, table in found.tables.items()}
    return Comparison(**frames, bridge=asdict(found.bridge))


def inspect(file: Table) -> dict[str, Any]:
    """How a file is read and each column's role, as `idres inspect --json` prints it."""
    return jobs.inspect(file)


def decide(
    verdict: Literal["same", "different"],
    first: str,
    second: str,
    *,
    workspace: PathLike,
    reason: str = "",
) -> int:
    """Say that two records, each 'source:id', are or are not one person. Returns the decision's number."""
    if verdict not in ("same", "different"):
        raise IdresError(f"The verdict must be 'same' or 'different', not {verdict!r}.")

    def record(con: sql.Connection) -> int:
        a, b = people.find_record(con, first), people.find_record(con, second)
        return decisions.decide(con, a, b, same=verdict == "same", reason=reason)

    with Workspace(Path(workspace)) as opened:
        return opened.decide(record)


def undo(decision: int | None = None, *, workspace: PathLike) -> int:
    """Withdraw a decision, by default the latest. Returns the number of the one withdrawn."""
    with Workspace(Path(workspace)) as opened:
        return opened.decide(decisions.undo, decision)


def lookup(reference: str, *, workspace: PathLike) -> str:
    """The current master_id of 'source:id', or of a master_id that was exported earlier."""
    with Workspace(Path(workspace)) as opened:
        return people.master_id(opened.read(people.find_person, reference))


def _result(con: sql.Connection) -> Result:
    merged, mappings, conflicts = (
        sql.arrow(con, output.query).to_pandas() for output in resolved.tables(con, Selection())[:3]
    )
    return Result(merged, mappings, conflicts, summarise(con).to_json())
