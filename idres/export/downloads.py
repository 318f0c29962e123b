"""Single files, built in memory for the browser."""

from collections.abc import Sequence

from idres.base import sql
from idres.export import comparison, delivery, finding_files, resolved
from idres.reports import compare
from idres.reports.merged import Selection

RESULT_ZIP, COMPARISON_ZIP = "idres_results.zip", "comparison.zip"


def of_result(con: sql.Connection, name: str, selection: Selection) -> bytes:
    writers = resolved.writers(
        con, selection, lambda: finding_files.summarised(con), excel=name.endswith(".xlsx")
    )
    return delivery.to_zip(writers) if name == RESULT_ZIP else delivery.to_bytes(writers[name])


def of_comparison(
    con: sql.Connection, name: str, old: int, new: int, moves: Sequence[str] | None
) -> bytes:
    writers = comparison.writers(compare.compare(con, old, new, moves))
    workbook = writers.pop(comparison.WORKBOOK)
    return delivery.to_zip(writers) if name == COMPARISON_ZIP else delivery.to_bytes(workbook)
