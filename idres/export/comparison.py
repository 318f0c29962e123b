"""The files of a comparison."""

from functools import partial
from typing import Any

from idres.export.resolved import Writer
from idres.export.writers import Sheet, write_csv, write_workbook
from idres.reports.compare import FileComparison

WORKBOOK = "comparison.xlsx"


def is_output(name: str) -> bool:
    lists: tuple[str, ...] = (
        "only_in_old",
        "only_in_new",
        "awaiting_review",
        "changes",
        "crosswalk",
    )
    lists += ("duplicates_to_fix", "translations", "not_compared")
    return name.lower() in (WORKBOOK, *(f"{stem}.csv" for stem in lists))


def writers(found: FileComparison) -> dict[str, Writer]:
    csvs: dict[str, Writer] = {
        f"{name}.csv": partial(write_csv, table) for name, table in found.tables.items()
    }
    sheets = [
        Sheet(found.titles()[name], table, found.totals) for name, table in found.tables.items()
    ]
    return csvs | {WORKBOOK: partial(write_workbook, _summary(found), sheets)}


def _summary(found: FileComparison) -> list[list[Any]]:
    rows: list[list[Any]] = [
        [f"From {found.old.file_name} to {found.new.file_name}", "People"],
        *([label, count] for label, count in found.steps()),
        [],
        ["Of those in both", "People"],
        [f"Movers ({', '.join(found.mover_fields) or 'no field chosen'})", found.movers],
    ]
    totals = [
        [f"{found.titles()[name]}: {column}", total]
        for name, sums in found.sums.items()
        for column, total in sums.items()
    ]
    if totals:
        rows += [[], ["Totals", "Sum"], *totals]
    rows += [[said] for said in found.remarks()]
    if found.change_counts:
        rows += [[], ["Changes by field", "People", "Kind"]]
        rows += [[count["column"], count["people"], count["kind"]] for count in found.change_counts]
    if found.signs():
        rows += [[], ["Worth checking", ""], *([sign] for sign in found.signs())]
    return rows
