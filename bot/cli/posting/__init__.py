"""Giving comment commands from a terminal: each is posted once, and the card answers it."""
