"""Government ids leave a table here, before it is stored or shown."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from idres.fields import gov_id
from idres.fields.gov_id import GOV_ID
from idres.fields.kit.layout import Column
from idres.intake.table import Table

# A social security number in a note, or in a row whose cells have slipped.
_STRAY = r"(^|[^\d-])\d{3}-\d\d-\d{4}($|[^\d-])"


def protect(table: Table, columns: Sequence[Column], key: bytes) -> Table:
    data, warnings = table.data, list(table.warnings)
    for column in columns:
        cells = data[column.cell]
        if column.hashed:
            cells = _hashed(cells, key)
        elif column.guess == GOV_ID or column.usual_dates:
            continue  # the analyst has said that these are something else
        elif strays := _count_strays(cells):
            cells = pc.replace_substring_regex(cells, _STRAY, rf"\1{gov_id.HIDDEN}\2")
            warnings.append(
                f"{column.name}: {strays:,} value(s) look like a government id, and were hidden."
            )
        data = data.set_column(column.index + 1, column.cell, cells)
    return replace(table, data=data, warnings=tuple(warnings))


def _count_strays(cells: pa.ChunkedArray) -> int:
    long_enough = cells.filter(pc.greater(pc.binary_length(cells), 10))
    dashed = long_enough.filter(pc.match_substring(long_enough, "-"))
    return int(pc.sum(pc.match_substring_regex(dashed, _STRAY), min_count=0).as_py())


def _hashed(cells: pa.ChunkedArray, key: bytes) -> pa.Array:
    encoded = cells.combine_chunks().dictionary_encode()
    hashes = [gov_id.hashed(value, key) for value in encoded.dictionary.to_pylist()]
    return pa.array(hashes, pa.string()).take(encoded.indices)
