"""A file's columns, read a distinct value at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from idres.base import sql
from idres.base.arrays import numbered
from idres.base.features import Feature
from idres.base.sql import Ints


@dataclass(frozen=True)
class Cells:
    con: sql.Connection
    table: pa.Table
    rows: Ints | None = None  # the rows to read, if not all
    _columns: dict[str, Feature] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return int(self.table.num_rows) if self.rows is None else len(self.rows)

    def written(self, cell: str) -> Feature:
        if cell not in self._columns:
            self._columns[cell] = Feature.of(self.table[cell])
        column = self._columns[cell]
        return column if self.rows is None else column.taken(self.rows)

    def read(self, expression: str, *cells: str) -> Feature:
        """What SQL over these columns gives each row: text, or a list of text. Empty cells give none."""
        columns = [self.written(cell) for cell in cells]
        if len(columns) == 1:
            kind, values = columns[0].first.astype(np.int64), [columns[0].words]
        else:
            kind, first = numbered(*(column.first for column in columns))
            values = [column.taken(first).firsts() for column in columns]
        return Feature.of(self._computed(expression, dict(zip(cells, values, strict=True)))).taken(
            kind
        )

    def further(self, feature: Feature, read: Callable[[str], str]) -> Feature:
        """Each value after one more step of SQL."""
        return feature.mapped(self._computed(read("v"), {"v": feature.words}))

    def _computed(self, expression: str, columns: dict[str, pa.Array]) -> pa.ChunkedArray:
        return sql.computed(self.con, pa.table(columns), f"{expression} AS value").column(0)
