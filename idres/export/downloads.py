"""Single files, built in memory for the browser."""

from collections.abc import Sequence
from functools import partial

from idres.base import sql
from idres.export import comparison, delivery, finding_files, resolved
from idres.reports import compare
from idres.reports.merged import Selection

RESULT_ZIP, COMPARISON_ZIP = "idres_results.zip", "comparison.zip"


def of_result(
    con: sql.Connection, name: str, selection: Selection, semicolons: bool = False
) -> bytes:
    totals = partial(finding_files.summarised, con)
    writers = resolved.writers(
        con, selection, totals, excel=name.endswith(".xlsx"), semicolons=semicolons
    )
    return delivery.to_zip(writers) if name == RESULT_ZIP else delivery.to_bytes(writers[name])


def of_comparison(
    con: sql.Connection,
    name: str,
    old: int,
    new: int,
    moves: Sequence[str] | None,
    semicolons: bool = False,
) -> bytes:
    writers = comparison.writers(con, compare.compare(con, old, new, moves), semicolons=semicolons)
    workbook = writers.pop(comparison.WORKBOOK)
    return delivery.to_zip(writers) if name == COMPARISON_ZIP else delivery.to_bytes(workbook)
