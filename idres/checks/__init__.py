"""Checks over the rows of matched people, and their findings. Read-only queries."""
