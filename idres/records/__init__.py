"""A file's rows as records, and which of a source's known records each of them is."""
