"""What `wakeline` and `open-work` share: running a command, and exit codes."""
