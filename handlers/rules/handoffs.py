"""Handoffs."""

from handlers.rule import Rules

RULES = Rules()
