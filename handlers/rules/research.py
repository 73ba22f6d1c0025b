"""A research question and its findings."""

from handlers.rule import Rules

RULES = Rules()
