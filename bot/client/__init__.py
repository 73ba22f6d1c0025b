"""What the holder of a token does: find out who they are, read items, and post commands."""
