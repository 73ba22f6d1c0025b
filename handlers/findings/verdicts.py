"""Stalls of verdicts."""

FINDERS = ()
