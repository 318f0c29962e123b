"""Rows of text to a table: find the header, and set aside what is not data."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from idres.base.arrays import changed, starts_with
from idres.base.errors import IdresError
from idres.fields import gov_id
from idres.intake import grid
from idres.intake.rows import count_filled, find_header, not_data
from idres.recipe import Reading

_HEADER_WITHIN = 50
_CHUNK_CELLS = 500_000
_NARROW = 10  # a chunk allows for this many columns at least
_AS_READ = Reading()


@dataclass(frozen=True)
class Table:
    """A file's data rows: `row` is the number in the file, and c0, c1... are text or null."""

    file_name: str
    headers: tuple[str, ...]
    data: pa.Table
    reading: Reading = _AS_READ
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what was skipped
    warnings: tuple[str, ...] = ()


def read_table(file_name: str, data: bytes, reading: Reading) -> Table:
    try:
        found = grid.read_grid(data, reading)
        table = _lay_out(file_name, found.rows, found.reading)
    except IdresError as error:
        raise IdresError(f"{file_name}: {error}") from None
    others = [repr(sheet) for sheet in found.sheets if sheet != found.reading.sheet]
    if others and not reading.sheet:
        unread = f"Only the sheet {found.reading.sheet!r} was read, not {', '.join(others)}."
        table = replace(table, warnings=(unread, *table.warnings))
    return replace(table, sheets=found.sheets)


def from_frame(name: str, frame: pd.DataFrame) -> Table:
    """A DataFrame's first row is row 2, as it would be in a file."""
    cells = frame.astype(object).where(frame.notna(), "").itertuples(index=False, name=None)
    rows = ([grid.cell_text(cell) for cell in row] for row in chain([tuple(frame.columns)], cells))
    try:
        return _lay_out(name, rows, Reading(header_row=1))
    except IdresError as error:
        raise IdresError(f"{name}: {error}") from None


def _lay_out(file_name: str, rows: Iterator[list[str]], reading: Reading) -> Table:
    top = list(islice(rows, min(max(_HEADER_WITHIN, reading.header_row or 0), grid.MAX_ROWS)))
    grid.check_shape(0, max(map(len, top), default=0))
    header_row = reading.header_row or find_header(top)
    if header_row > len(top):
        raise IdresError(f"it has no row {header_row}. Choose another header row.")
    header = [" ".join(cell.split()) for cell in top[header_row - 1]]
    if any(re.fullmatch(gov_id.PATTERN, cell) for cell in header):
        raise IdresError(f"row {header_row} holds data, not a header. Add a row of column names.")
    while header and not header[-1]:
        header.pop()
    columns = _columns(chain(top[header_row:], rows), len(header))
    numbers = np.arange(len(columns[0]) if columns else 0) + header_row + 1
    skipped = not_data(columns, header, len(numbers))
    keep = ~np.logical_or.reduce(list(skipped.values()))
    if not keep.any():
        raise IdresError("it has no rows below its header. Export it again with the people in it.")
    kept = [column if keep.all() else column.filter(keep) for column in columns]
    named = [
        (header[position] if position < len(header) else "", position, column)
        for position, column in enumerate(kept)
        if any(header[position : position + 1]) or column.null_count < len(column)
    ]
    skips = {"above the header": np.arange(1, header_row)}
    skips |= {why: numbers[mask] for why, mask in skipped.items()}
    overflow = numbers[keep][count_filled(kept[len(header) :], int(keep.sum())) > 0]
    return Table(
        file_name,
        _distinct([name or f"Column {position + 1}" for name, position, _ in named]),
        pa.table({"row": numbers[keep]} | {f"c{i}": cells for i, (*_, cells) in enumerate(named)}),
        replace(reading, header_row=header_row),
        notes=tuple(
            f"Skipped {_rows(found)}: {why}." for why, found in skips.items() if len(found)
        ),
        warnings=_overflow_warning(overflow, int(keep.sum())),
    )


def _columns(rows: Iterator[list[str]], width: int) -> list[pa.ChunkedArray]:
    chunks: list[tuple[int, list[pa.Array]]] = []
    height = 0
    # A row crosses into Arrow as one text, which is far quicker than cell by cell.
    joined = (grid.NEVER_IN_A_CELL.join(row) for row in rows)
    while lines := list(islice(joined, _CHUNK_CELLS // max(width, _NARROW))):
        parted = pc.split_pattern(pa.array(lines, pa.string()), grid.NEVER_IN_A_CELL)
        offsets, size = parted.offsets.to_numpy(), len(lines)
        height, width = height + size, max(width, int(np.diff(offsets).max()))
        grid.check_shape(height, width)
        # Column after column, in few calls: each one waits for the thread that parses another file.
        at = offsets[:-1] + np.arange(width, dtype=np.int32)[:, None]
        places = pa.array(at.ravel(), mask=(at >= offsets[1:]).ravel())
        cells = _tidy(parted.values.take(places))
        chunks.append((size, [cells.slice(column * size, size) for column in range(width)]))
    return [
        pa.chunked_array(
            [
                found[at] if at < len(found) else pa.nulls(size, pa.string())
                for size, found in chunks
            ],
            pa.string(),
        )
        for at in range(width)
    ]


def _tidy(cells: pa.Array) -> pa.Array:
    cells = changed(cells, pc.invert(pc.string_is_ascii(cells)), _without_invisibles)
    cells = pc.ascii_trim(cells, " \t\n\r\v\f\x1c\x1d\x1e\x1f")
    # ="00417" and '00417 are how exports stop Excel from dropping zeros.
    cells = changed(cells, starts_with(cells, b"='"), _unguarded)
    empty = pc.equal(pc.binary_length(cells), 0)
    return pc.if_else(empty, pa.scalar(None, pa.string()), cells) if empty.true_count else cells


def _without_invisibles(cells: pa.Array) -> pa.Array:
    cells = pc.replace_substring_regex(cells, "[\u200b\u200e\u200f\ufeff]", "")
    return pc.utf8_trim_whitespace(pc.replace_substring(cells, "\xa0", " "))


def _unguarded(cells: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(cells, r"""^="([^"]*)"$|^'([\d+][\d ()-]*)$""", r"\1\2")


def _overflow_warning(overflow: np.ndarray, height: int) -> tuple[str, ...]:
    # Where most rows are longer, the last column simply has no name.
    if not 0 < len(overflow) <= height / 2:
        return ()
    return (
        f"There are more cells than headers in {_rows(overflow)}, so values there may sit in the "
        "wrong column. Look for a separator inside a value that has no quotes around it.",
    )


def _rows(numbers: np.ndarray) -> str:
    listed = ", ".join(str(number) for number in numbers[:5])
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"row{'s' if len(numbers) > 1 else ''} {listed}{more}"


def _distinct(names: Sequence[str]) -> tuple[str, ...]:
    taken: dict[str, str] = {}
    for name in names:
        free, count = name, 1
        while free.lower() in taken:
            count += 1
            free = f"{name} ({count})"
        taken[free.lower()] = free
    return tuple(taken.values())
