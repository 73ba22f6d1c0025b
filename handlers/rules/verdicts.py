"""Revisions of a pull request, and the verdicts bound to them."""

from handlers.rule import Rules

RULES = Rules()
