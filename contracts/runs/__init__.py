"""Runs of an agent that a runner starts: what the card keeps, and the command."""
