"""Channels out, through Apprise, and replies back in."""
