"""Adapters: where they are kept, which of them fit a file, and using one."""
