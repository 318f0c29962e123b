"""Talking to DuckDB: safe quoting, connections with limits, and results in the shapes we use."""

import json
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Connection = duckdb.DuckDBPyConnection
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

# Past this share of the machine's memory, DuckDB spills to disk and slows down. A run holds two
# databases at once. It is no fixed amount, because a part of each query that grows with the rows
# cannot spill.
MEMORY_LIMIT = "30%"
_BATCH = 122_880  # DuckDB's row group
_IN_JSON = {pa.string(): "VARCHAR", pa.list_(pa.string()): ["VARCHAR"]}
_STATEMENTS = 500  # prepared ones that are kept
_RESIDENT: ContextVar["Resident | None"] = ContextVar("resident", default=None)


def connect(path: Path | None = None, spill: Path | None = None) -> Connection:
    """Open a database file, or one in memory. Without `spill` it never writes temporary files."""
    if not (path or spill) and (resident := _RESIDENT.get()):
        return resident.con.cursor()
    return duckdb.connect(
        str(path or ":memory:"),
        config={
            "storage_compatibility_version": "v1.4.0",
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(spill or ""),
            **({"memory_limit": MEMORY_LIMIT} if spill else {}),
        },
    )


def literal(text: str) -> str:
    return "'" + text.replace("\0", "").replace("'", "''") + "'"


def literals(texts: Iterable[str]) -> str:
    return "[" + ", ".join(map(literal, texts)) + "]::VARCHAR[]"


def identifier(name: str) -> str:
    return '"' + name.replace("\0", "").replace('"', '""') + '"'


def renamed(query: str, names: Iterable[str]) -> str:
    """Names given from outside, so that a header such as 'person' cannot shadow a value."""
    return f"FROM ({query}) AS renamed({', '.join(map(identifier, names))})"


def let(name: str, value: str, body: str) -> str:
    """SQL's nearest thing to a local variable: `value` is written and computed once."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def filled(text: str) -> str:
    """NULL for empty text. `nullif` would write and plan its argument twice."""
    return f"list_filter([{text}], lambda t: t <> '')[1]"


def rows(con: Connection, query: str, *params: object) -> list[tuple[Any, ...]]:
    return con.execute(query, params).fetchall()


def dicts(con: Connection, query: str, *params: object) -> list[dict[str, Any]]:
    return list(arrow(con, query, *params).to_pylist())


def scalar(con: Connection, query: str, *params: object) -> Any:
    """The first value of the first row, or None if there is no row."""
    found = rows(con, query, *params)
    return found[0][0] if found else None


def arrow(con: Connection, query: str, *params: object) -> pa.Table:
    return con.sql(query, params=params or None).to_arrow_table()


def arrays(con: Connection, query: str, *params: object) -> list[NDArray[Any]]:
    """One array a column. The columns must hold no NULL."""
    return [column.to_numpy() for column in arrow(con, query, *params).columns]


def computed(con: Connection, table: pa.Table, columns: str) -> pa.Table:
    """`columns` for each row of a table, in its order."""
    resident = _RESIDENT.get()
    if resident and resident.con is con and set(table.schema.types) <= _IN_JSON.keys():
        return resident.computed(table, columns)
    numbered = table.append_column("place", pa.array(np.arange(table.num_rows)))
    with registered(con, numbered=numbered):
        found = arrow(con, f"SELECT place, {columns} FROM numbered")
    place = found.column(0).to_numpy()
    found = found.remove_column(0)
    # DuckDB turns a long IN list into a join, which does not keep the order.
    return found if (np.diff(place) > 0).all() else found.take(np.argsort(place))


def text_lists(values: Sequence[Sequence[str]]) -> pa.Array:
    """Lists of text for DuckDB, where an empty list is NULL."""
    return pa.array([value or None for value in values], pa.list_(pa.string()))


@contextmanager
def registered(con: Connection, **tables: pa.Table | dict[str, Any]) -> Iterator[None]:
    """Make Arrow tables, or dicts of columns, visible to SQL for a while."""
    for name, table in tables.items():
        whole = pa.table(table) if isinstance(table, dict) else table
        # One thread reads each batch.
        con.register(name, pa.Table.from_batches(whole.to_batches(_BATCH), whole.schema))
    yield
    # Not in a `finally`: an aborted transaction refuses this, and its cursor is discarded anyway.
    for name in tables:
        con.unregister(name)


class Resident:
    """A database in memory for the same SQL on a few rows, many times, where planning is all the cost.

    While a thread has its `turn`, `connect` gives cursors of it and `computed` prepares each query once.
    """

    def __init__(self) -> None:
        self.con = connect()
        self.con.execute("SET threads = 1")
        self._lock = threading.Lock()
        self._prepared: dict[str, tuple[int, pa.Schema]] = {}

    @contextmanager
    def turn(self) -> Iterator[Connection]:
        with self._lock:
            token = _RESIDENT.set(self)
            try:
                yield self.con
            finally:
                _RESIDENT.reset(token)

    def computed(self, table: pa.Table, columns: str) -> pa.Table:
        """The rows go in as a parameter, because DuckDB plans again whatever reads a table."""
        shape = {"place": "BIGINT"} | {part.name: _IN_JSON[part.type] for part in table.schema}
        query = f"""SELECT place, {columns} FROM (
            SELECT unnest(from_json($1::VARCHAR, {literal(json.dumps([shape]))}), max_depth := 2))"""
        if query not in self._prepared:
            if len(self._prepared) == _STATEMENTS:
                self._prepared.clear()  # their names are used again
            schema = arrow(self.con, query, "[]").schema.remove(0)
            self.con.execute(f"PREPARE q{len(self._prepared)} AS {query}")
            self._prepared[query] = len(self._prepared), schema
        number, schema = self._prepared[query]
        given = json.dumps([row | {"place": n} for n, row in enumerate(table.to_pylist())])
        found = sorted(
            rows(self.con, f"EXECUTE q{number}({literal(given)})"), key=lambda row: row[0]
        )
        return pa.table(
            [pa.array([row[n] for row in found], part.type) for n, part in enumerate(schema, 1)],
            schema=schema,
        )
