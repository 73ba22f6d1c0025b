"""What monitors report."""

from handlers.rule import Rules

RULES = Rules()
