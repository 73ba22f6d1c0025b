"""A question put to someone, and what became of it."""

from handlers.rule import Rules

RULES = Rules()
