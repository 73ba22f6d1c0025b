"""Claims on a task, and the handoffs that end them."""

from handlers.rule import Rules

RULES = Rules()
