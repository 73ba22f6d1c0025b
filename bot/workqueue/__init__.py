"""A queue of keys, with timers and backoff."""
