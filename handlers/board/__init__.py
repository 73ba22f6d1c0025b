"""The project board, as input and as output."""
