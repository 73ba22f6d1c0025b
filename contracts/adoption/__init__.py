"""Decisions, and evidence that a change is in use."""
