"""Rows of text, as every kind of file gives them, and the limits on their size."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from idres.base.errors import IdresError
from idres.recipe import Reading

MAX_BYTES = 500 * 2**20
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_SHEET_CELLS = 100_000_000

NEVER_IN_A_CELL = "\0"
SAVE_AGAIN = "Save it as CSV or .xlsx and try again."
EMPTY = "it is empty. Export it again, with a header row and the people below it."


class Span(NamedTuple):
    """Merged cells. Both ends count from 0, and belong to it."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class SheetMarks:
    """What a sheet says besides its values. Rows and columns count from 0."""

    merged: list[Span] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)
    valueless: list[tuple[int, int]] = field(default_factory=list)  # errors and unsaved formulas
    summing: list[int] = field(default_factory=list)  # rows with a formula that adds up its column


@dataclass(frozen=True)
class Grid:
    rows: Iterator[list[str]]
    reading: Reading  # as it was read: every choice that applies is filled in
    sheets: tuple[str, ...] = ()
    marks: SheetMarks = field(default_factory=SheetMarks)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise IdresError(f"it is over the limit of {MAX_BYTES >> 20} MB. Export fewer columns.")


def check_shape(height: int, width: int) -> None:
    if height > MAX_ROWS:
        raise IdresError(f"it has over {MAX_ROWS:,} rows, the limit. Export a shorter period.")
    if width > MAX_COLUMNS:
        raise IdresError(f"it has over {MAX_COLUMNS:,} columns, the limit. Export fewer columns.")


def check_sheet(height: int, width: int) -> None:
    check_shape(height, width)
    if height * width > MAX_SHEET_CELLS:
        raise IdresError(
            f"its sheet has over {MAX_SHEET_CELLS:,} cells, the limit. Save it as CSV."
        )


def cell_text(value: Any) -> str:
    """A spreadsheet or DataFrame value as the text that a person would have typed."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, dt.datetime) and value.time() == dt.time():
        return value.date().isoformat()
    if isinstance(value, dt.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value).replace(NEVER_IN_A_CELL, "")
