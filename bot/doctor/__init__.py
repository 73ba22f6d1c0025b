"""Examines an installation without writing to it."""
