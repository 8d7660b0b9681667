"""Patents read from users' files: a reader for each format, and the names of columns."""
