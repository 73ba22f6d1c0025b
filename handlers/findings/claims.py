"""Stalls of claims."""

FINDERS = ()
