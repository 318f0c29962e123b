"""Tables to CSV and Excel, in which no cell can become a formula."""

import codecs
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from idres.base.arrays import changed, starts_with
from idres.base.progress import reached

SHEET_ROWS = 1_048_575  # below the header
CELL_LENGTH = 32_767  # as Excel counts, in units of UTF-16
_CUT = " [cut]"
_FILLING = 0.5  # of the time that a workbook takes; packing it takes the rest
_FORMULA_STARTS = b"=+-@\t\r"
_OPTIONS = pyarrow.csv.WriteOptions(batch_size=4096)
# A signed number or a phone number starts like a formula, and can do no harm.
_HARMLESS = r"^[+-][$€£]?[\d ().,/-]*(%| ?(x|ext\.?) ?\d+)?$"


@dataclass(frozen=True)
class Sheet:
    name: str
    table: pa.Table
    numbers: Sequence[str] = ()  # text columns that hold totals


@dataclass(frozen=True)
class Cuts:
    """The cells that were too long for a workbook, by sheet and column."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)

    def fitted(self, text: str, sheet: str, column: str) -> str:
        if (
            len(text) <= CELL_LENGTH // 2
            or len(units := text.encode("utf-16-le")) <= 2 * CELL_LENGTH
        ):
            return text
        self.counts[sheet, column] += 1
        return units[: 2 * (CELL_LENGTH - len(_CUT))].decode("utf-16-le", "ignore") + _CUT

    def words(self) -> list[str]:
        return [
            f"{count:,} cell(s) of {column!r} in the sheet {sheet!r} are over Excel's {CELL_LENGTH:,} "
            f"characters, and end in{_CUT}. The CSV files have them whole."
            for (sheet, column), count in self.counts.items()
        ]


def write_csv(batches: pa.RecordBatchReader | pa.Table, out: IO[bytes]) -> None:
    """UTF-8 with a byte-order mark, which is what makes Excel read accents rightly."""
    names = inert(pa.array(batches.schema.names, pa.string())).to_pylist()
    schema = pa.schema(zip(names, batches.schema.types, strict=True))
    out.write(codecs.BOM_UTF8)
    with pyarrow.csv.CSVWriter(out, schema, write_options=_OPTIONS) as writer:
        for batch in batches.to_batches() if isinstance(batches, pa.Table) else batches:
            writer.write(pa.record_batch([inert(column) for column in batch.columns], schema))


def inert(column: pa.Array) -> pa.Array:
    if not pa.types.is_string(column.type):
        return column
    return changed(column, starts_with(column, _FORMULA_STARTS), _quoted)


def _quoted(suspects: pa.Array) -> pa.Array:
    quoted = pc.binary_join_element_wise("'", suspects, "")
    return pc.if_else(pc.match_substring_regex(suspects, _HARMLESS), suspects, quoted)


def write_workbook(
    summary: Sequence[Sequence[Any]], sheets: Iterable[Sheet], out: IO[bytes]
) -> Cuts:
    """`summary` is rows of cells; a row after an empty one is a heading."""
    import xlsxwriter

    # In memory, because its other modes put people's data in temporary files.
    book = xlsxwriter.Workbook(out, {"in_memory": True, "use_zip64": True})
    heading = book.add_format({"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F5F99"})
    text = book.add_format({"num_format": "@"})
    whole, amount = (book.add_format({"num_format": shape}) for shape in ("#,##0", "#,##0.00"))
    front = book.add_worksheet("Summary")
    front.set_column(0, 0, 46)
    front.set_column(1, 8, 18)
    for row, cells in enumerate(summary):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                front.write_string(row, column, cell, None if row and summary[row - 1] else heading)
            else:
                front.write_number(row, column, float(cell), amount if cell % 1 else whole)
    taken, cuts, written = {"summary"}, Cuts(), 0
    sheets = list(sheets)  # their size is the measure of progress
    size = sum(sheet.table.num_rows * sheet.table.num_columns for sheet in sheets)
    for sheet in sheets:
        for part in _parts(sheet.table):
            page = book.add_worksheet(_sheet_name(sheet.name, taken))
            page.freeze_panes(1, 0)
            page.autofilter(0, 0, max(part.num_rows, 1), part.num_columns - 1)
            for column, name in enumerate(part.column_names):
                reached(f"Writing {sheet.name}", _FILLING * written / max(size, 1))
                cells = part.column(column).to_pylist()
                written += len(cells)
                widest = max(
                    (len(str(cell)) for cell in cells[:500] if cell is not None), default=0
                )
                page.set_column(column, column, min(max(widest + 2, len(name) + 4), 60))
                page.write_string(0, column, name, heading)
                for row, cell in enumerate(cells, 1):
                    if isinstance(cell, str) and name not in sheet.numbers:
                        page.write_string(row, column, cuts.fitted(cell, page.name, name), text)
                    elif isinstance(cell, bool):
                        page.write_boolean(row, column, cell)
                    elif isinstance(cell, str | int | float | Decimal):
                        _write_number(page, row, column, cell)
    for row, said in enumerate(cuts.words(), len(summary) + 1):
        front.write_string(row, 0, said)
    reached("Packing the workbook", _FILLING)
    book.close()
    return cuts


def _write_number(page: Any, row: int, column: int, cell: str | float | Decimal) -> None:
    try:
        page.write_number(row, column, float(cell))
    except (ValueError, TypeError):  # a value that the analyst typed in place of a total
        page.write_string(row, column, str(cell))


def _parts(table: pa.Table) -> Iterator[pa.Table]:
    """A table too long for one sheet goes on over the next."""
    for start in range(0, max(table.num_rows, 1), SHEET_ROWS):
        yield table.slice(start, SHEET_ROWS)


def _sheet_name(name: str, taken: set[str]) -> str:
    allowed = "".join("_" if char in "[]:*?/\\'" else char for char in name)[:27]
    free = next(
        n for n in (allowed, *(f"{allowed} {i}" for i in range(2, 999))) if n.lower() not in taken
    )
    taken.add(free.lower())
    return free
