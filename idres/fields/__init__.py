"""The kinds of value."""
