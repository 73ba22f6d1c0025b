"""The turn on a pull request."""

from handlers.rule import Rules

RULES = Rules()
