"""The board as input."""

from handlers.rule import Rules

RULES = Rules()
