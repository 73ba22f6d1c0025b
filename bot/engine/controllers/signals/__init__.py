"""Putting monitors' signals and failed runs on GitHub."""
