"""What the rest of the store knows of the tables. `migrations` creates them."""

from idres.base import sql

SIGNALS = """STRUCT(name VARCHAR, label VARCHAR, verdict VARCHAR, words VARCHAR, weight FLOAT,
    a VARCHAR, b VARCHAR)[]"""
ADJUSTMENTS = "STRUCT(name VARCHAR, bits FLOAT)[]"

# A link_id below 1 says how a record belongs to its person without an automatic link.
ANCHOR, FIRST, UNMATCHED, DECIDED, SAME_GROUP = 0, -1, -2, -3, -4


def get(con: sql.Connection, key: str) -> str | None:
    value: str | None = sql.scalar(con, "SELECT value FROM meta WHERE key = ?", key)
    return value


def put(con: sql.Connection, key: str, value: str | None) -> None:
    con.execute("DELETE FROM meta WHERE key = ?", [key])
    if value is not None:
        con.execute("INSERT INTO meta VALUES (?, ?)", [key, value])


def next_id(con: sql.Connection, table: str, column: str) -> int:
    return int(sql.scalar(con, f"SELECT coalesce(max({column}), 0) + 1 FROM {table}"))


def define_view(con: sql.Connection, name: str, query: str) -> None:
    con.execute(f"CREATE OR REPLACE VIEW {name} AS {query}")
