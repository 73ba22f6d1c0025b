"""Times and lengths of time, as people type them."""
