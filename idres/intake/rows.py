"""Which row of a file is the header, and which rows below it are not data."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from idres.base.arrays import Flags, flags
from idres.base.errors import IdresError
from idres.fields import email, gov_id
from idres.fields.kit import dates
from idres.fields.kit.role import OTHER
from idres.intake.headers import names_people, role_of

_TOTAL = (
    r"(?i)^[\W_]*((grand |report |sub-? ?)?totals?|summe|gesamt(summe|ergebnis)?|zwischensumme"
    r"|sous-total|totale?s|count|record count|row count)"
    r"( (for|of|hours|rows|records|employees|workers|people|count|g[ée]n[ée]ral)\b.*|\s*[:=(\d].*)?$"
    r"|\S (sub)?total:?$|\S ergebnis$"
    r"|^\(?[\d,]+ (rows?|records?|employees|workers)\b|^end of report|^page \d+( of \d+)?$"
    r"|^(report )?(generated|printed|exported|run) (on|by|at|from|\d)|^[-=_*`~ ]{3,}$"
)
_REMARK = r"(?i):\s|^[#*©]|confidential"
_SENTENCE = r"(\S+\s+){2}"
_UNIT = re.compile(
    r"(?i)[(\[]?([$€£%]|usd|eur|gbp|chf|h|hrs|hours|days|years|[dmy]{2,4}\W[dmy./-]+)[)\]]?"
)
_DATA = re.compile(rf"{email.PATTERN}|{dates.UNMISTAKABLE}|{gov_id.PATTERN}|[-+(]?\d[\d\s().,-]*")


def find_header(top: Sequence[Sequence[str]]) -> int:
    """The first well-filled row that has known column names, or else the first well-filled row."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in top]
    if not any(filled):
        raise IdresError("it is empty. Export it again, with a header row and the people below it.")
    widths = sorted(len(row) for row in filled if row)
    wide = [
        index for index, row in enumerate(filled) if len(row) > widths[len(widths) * 3 // 4] / 2
    ]

    def likeness(index: int) -> int:
        row = filled[index]
        known = sum(role_of(cell) not in (None, OTHER) for cell in row)
        # A value can spell a header (ID is Idaho), so one word is not enough far down the file.
        enough = 1 if index in wide[:3] and names_people(row) else 2
        return known if known >= enough and 2 * _data_cells(row) < len(row) else 0

    likely = [index for index in wide if likeness(index)]
    if likely:
        # A row of group titles, or of report settings, can stand just above the header.
        near = [index for index in likely if index in wide[wide.index(likely[0]) :][:3]]
        return max(near, key=lambda index: (likeness(index), -index)) + 1
    if 3 * _data_cells(filled[wide[0]]) >= len(filled[wide[0]]):
        raise IdresError(
            f"it has no header: row {wide[0] + 1} already holds data. "
            "Add a first row that names the columns."
        )
    return wide[0] + 1


def count_filled(columns: Sequence[pa.ChunkedArray], height: int) -> NDArray[np.int32]:
    return sum((column.is_valid().to_numpy() for column in columns), np.zeros(height, np.int32))


def not_data(
    columns: Sequence[pa.ChunkedArray], header: Sequence[str], height: int
) -> dict[str, Flags]:
    """For each reason to skip a row, the rows that it applies to."""
    if not height:
        return {"blank": np.zeros(0, bool)}
    filled = count_filled(columns, height)
    first = pc.coalesce(*columns)
    named = [
        flags(pc.equal(column, name)) for column, name in zip(columns, header, strict=False) if name
    ]
    return {
        "blank": filled == 0,
        "a total or footer": _totals(columns, first, filled) | _footer(first, filled, len(header)),
        "units": _units(columns, height),
        "the header again": np.logical_and.reduce(named or [filled < 0]),
    }


def _units(columns: Sequence[pa.ChunkedArray], height: int) -> Flags:
    """A row of units, such as $ or (hours), right under the header."""
    cells = [cell for column in columns if (cell := column[0].as_py())]
    units = np.zeros(height, bool)
    units[0] = bool(cells) and all(map(_UNIT.fullmatch, cells))
    return units


def _totals(
    columns: Sequence[pa.ChunkedArray], first: pa.ChunkedArray, filled: NDArray[np.int32]
) -> Flags:
    total = flags(pc.match_substring_regex(first, _TOTAL))
    for row in np.flatnonzero(total):
        cells = [cell for column in columns if (cell := column[row].as_py())][1:]
        # A row of data can start with such a word too, but then it holds more than amounts.
        total[row] = all(re.fullmatch(r"[\W\d]*(\s?[a-z]+)?", cell) for cell in cells)
    for last in np.flatnonzero(filled)[2:][-1:]:
        held = [column for column in columns if column[last].is_valid]
        if not columns[0][last].is_valid and all(_is_sum(column, last, total) for column in held):
            total[last] = True
    return total


def _is_sum(column: pa.ChunkedArray, row: int, skipped: Flags) -> bool:
    """A last row with no label is a total if it is the sum of the rows above it."""
    if not re.fullmatch(r"[\W\d]+", column[row].as_py()):
        return False
    plain = pc.replace_substring_regex(column[: row + 1], r"[.,](\d{3})\b|[^\d.,-]", r"\1")
    plain = pc.replace_substring(plain, ",", ".")
    numbers = pc.if_else(pc.match_substring_regex(plain, r"^-?\d+(\.\d+)?$"), plain, None)
    amounts = numbers.cast(pa.float64()).fill_null(0).to_numpy()
    return bool(amounts[-1] and abs(amounts[:-1][~skipped[:row]].sum() - amounts[-1]) < 0.01)


def _footer(first: pa.ChunkedArray, filled: NDArray[np.int32], width: int) -> Flags:
    """Lone remarks at the end, and lone sentences that a blank row sets off."""
    footer = np.zeros(len(filled), bool)
    if width > 1 and (filled > 1).any():
        end = np.flatnonzero(filled > 1)[-1] + 1
        set_off = np.cumsum(filled[end:] == 0) > 0
        sentence = flags(pc.match_substring_regex(first[end:], _SENTENCE))
        footer[end:] = flags(pc.match_substring_regex(first[end:], _REMARK)) | (set_off & sentence)
    return footer


def _data_cells(row: Sequence[str]) -> int:
    return sum(bool(_DATA.fullmatch(cell)) for cell in row)
