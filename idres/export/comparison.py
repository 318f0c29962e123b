"""The files of a comparison."""

from functools import partial
from typing import Any

from idres.export.results import Writer
from idres.export.writers import Sheet, write_csv, write_workbook
from idres.reports.compare import Comparison

WORKBOOK = "comparison.xlsx"
TITLES = {
    "only_in_old": "Only in first",
    "only_in_new": "Only in second",
    "awaiting_review": "Awaiting review",
    "changes": "Changes",
    "crosswalk": "Old id to new id",
}


def writers(found: Comparison) -> dict[str, Writer]:
    csvs: dict[str, Writer] = {
        f"{name}.csv": partial(write_csv, table) for name, table in found.tables.items()
    }
    sheets = [Sheet(TITLES[name], table, found.totals) for name, table in found.tables.items()]
    return csvs | {WORKBOOK: partial(write_workbook, _summary(found), sheets)}


def _summary(found: Comparison) -> list[list[Any]]:
    rows: list[list[Any]] = [
        [f"From {found.old.file_name} to {found.new.file_name}", "People"],
        *([label, count] for label, count in found.steps()),
        [],
        ["Of those in both", "People"],
        [f"Movers ({', '.join(found.mover_fields) or 'no field chosen'})", found.movers],
    ]
    if found.change_counts:
        rows += [[], ["Changes by field", "People", "Kind"]]
        rows += [[count["column"], count["people"], count["kind"]] for count in found.change_counts]
    if found.signs():
        rows += [[], ["Worth checking", ""], *([sign] for sign in found.signs())]
    return rows
