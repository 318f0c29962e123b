"""A copy of a workspace, to try things on."""

from idres.base import sql


def copy_tables(original: sql.Connection, copy: sql.Connection) -> None:
    """`copy` is a new workspace, which already has the views and macros."""
    tables = "SELECT table_name FROM duckdb_tables() WHERE NOT temporary"
    for (name,) in sql.rows(original, tables):
        with sql.registered(copy, copied=sql.arrow(original, f"FROM {name}")):
            copy.execute(f"CREATE OR REPLACE TABLE {name} AS FROM copied")
