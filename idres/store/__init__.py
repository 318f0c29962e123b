"""The workspace's DuckDB file. No other code writes to it."""
