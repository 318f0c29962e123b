"""Errors, SQL helpers, arrays, progress and paths. Nothing here knows of people."""
