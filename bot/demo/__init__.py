"""The real App against the sandbox, in one process."""
