"""Stalls of adoption."""

FINDERS = ()
