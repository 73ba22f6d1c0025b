"""Decisions, and work that is merged but not yet in use."""
