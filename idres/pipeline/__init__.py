"""One run, from the stored files to the stored result."""
