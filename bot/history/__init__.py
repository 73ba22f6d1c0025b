"""Reading a stretch of a repository's past, and showing what was found in it."""
