"""The project board, which mirrors the records."""
