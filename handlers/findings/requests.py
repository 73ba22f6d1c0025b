"""Stalls of requests."""

FINDERS = ()
