"""Questions, their answer codes, and replies as people type them."""
