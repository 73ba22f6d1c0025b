"""A repository's policy: its model, its parser and its JSON Schema."""
