"""From a file's bytes to a table whose columns have roles."""
