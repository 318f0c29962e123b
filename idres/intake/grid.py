"""Bytes to rows of text, from a CSV or a workbook, within the stated limits."""

import csv
import datetime as dt
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import charset_normalizer
import clevercsv
import python_calamine as calamine

from idres.base.errors import IdresError
from idres.intake.headers import names_people
from idres.recipe import Reading

MAX_BYTES = 500 * 2**20
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_SHEET_CELLS = 100_000_000

NEVER_IN_A_CELL = "\0"
# In order of preference. More code pages would make ordinary Western files be misread.
_ENCODINGS = ["utf_16", "utf_8", "cp1252"]
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_A_TABLE = re.compile(r"\s*(%PDF|\{\\rtf|<[!?a-zA-Z]|[\[{]\s*[\[{\"])")
_SAVE_AGAIN = "Save it as CSV or .xlsx and try again."


@dataclass(frozen=True)
class Grid:
    rows: Iterator[list[str]]
    reading: Reading  # as it was read: every choice that applies is filled in
    sheets: tuple[str, ...] = ()


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise IdresError(f"it is over the limit of {MAX_BYTES >> 20} MB. Export fewer columns.")


def check_shape(height: int, width: int) -> None:
    if height > MAX_ROWS:
        raise IdresError(f"it has over {MAX_ROWS:,} rows, the limit. Export a shorter period.")
    if width > MAX_COLUMNS:
        raise IdresError(f"it has over {MAX_COLUMNS:,} columns, the limit. Export fewer columns.")


def read_grid(data: bytes, reading: Reading) -> Grid:
    check_size(len(data))
    return _workbook(data, reading) if data.startswith(_WORKBOOK) else _text(data, reading)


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


def _text(data: bytes, reading: Reading) -> Grid:
    text, encoding = _decode(data, reading.encoding)
    text = text.replace(NEVER_IN_A_CELL, "").lstrip("\ufeff")
    if not text or text.isspace():
        raise IdresError("it is empty. Export it again, with a header row and the people below it.")
    if _NOT_A_TABLE.match(text[:200]) or re.search(r"[\x01-\x08\x0e-\x19]", text[:200]):
        raise IdresError(f"it is not a table. {_SAVE_AGAIN}")
    separator = reading.separator or _separator(text[:20_000])
    used = replace(reading, sheet=None, encoding=encoding, separator=separator)
    return Grid(_csv_rows(text, separator), used)


def _decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding:
        try:
            return data.decode(encoding), encoding
        except (UnicodeError, LookupError):
            raise IdresError(f"it cannot be read as {encoding}. Choose another encoding.") from None
    fitting = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
    found = min(fitting, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if found is None:
        raise IdresError(f"it is not a table in UTF-8, UTF-16 or Windows-1252. {_SAVE_AGAIN}")
    return str(found), found.encoding


def _separator(start: str) -> str:
    if declared := re.match(r'"?sep=([^"\r\n])', start, re.IGNORECASE):
        return declared[1]
    sample = "".join(start.splitlines(keepends=True)[:30])
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=",;\t|")
    return str((dialect and dialect.delimiter) or ",")


def _csv_rows(text: str, separator: str) -> Iterator[list[str]]:
    # Through bytes, because StringIO would hold four bytes for every character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    del text
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error:
        raise IdresError(
            f"a quotation mark at or before line {reader.line_num:,} is stray or never closed, "
            "or a cell there is enormous. Mend that cell, or save the file as .xlsx."
        ) from None


def _workbook(data: bytes, reading: Reading) -> Grid:
    try:
        if data.startswith(b"PK"):
            _check_unpacked_size(data)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _choose_sheet(book, reading.sheet)
    except calamine.PasswordError:
        raise IdresError("it is protected by a password. Save a copy without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, NotImplementedError, ValueError):
        raise IdresError(f"it is damaged, or is not an Excel workbook. {_SAVE_AGAIN}") from None
    height, width = (sheet.end[0] + 1, sheet.end[1] + 1) if sheet.end else (0, 0)
    check_shape(height, width)
    if height * width > MAX_SHEET_CELLS:
        raise IdresError(
            f"its sheet has over {MAX_SHEET_CELLS:,} cells, the limit. Save it as CSV."
        )
    cells = sheet.to_python(skip_empty_area=False)
    used = replace(reading, sheet=sheet.name, encoding=None, separator=None)
    return Grid(([cell_text(cell) for cell in row] for row in cells), used, tuple(book.sheet_names))


def _check_unpacked_size(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise IdresError(
                f"it unpacks to over {MAX_UNPACKED_BYTES >> 30} GB, the limit. Save it as CSV."
            )


def _choose_sheet(book: calamine.CalamineWorkbook, name: str | None) -> calamine.CalamineSheet:
    """The named sheet, or else the visible one that reads most like a list of people."""
    if name is not None:
        if name not in book.sheet_names:
            raise IdresError(
                f"it has no sheet {name!r}. Choose from {', '.join(book.sheet_names)}."
            )
        return book.get_sheet_by_name(name)
    sheets = [
        book.get_sheet_by_name(sheet.name)
        for sheet in book.sheets_metadata
        if sheet.visible == calamine.SheetVisibleEnum.Visible
        and sheet.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    return max(sheets, key=_promise)


def _promise(sheet: calamine.CalamineSheet) -> tuple[bool, int]:
    top = sheet.to_python(nrows=20) if sheet.height else []
    named = any(names_people([cell_text(cell) for cell in row]) for row in top)
    return named, sheet.height * sheet.width
