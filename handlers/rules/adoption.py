"""Workstreams, and evidence that a change is in use."""

from handlers.rule import Rules

RULES = Rules()
