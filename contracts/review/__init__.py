"""Verdicts on a pull request, and the check."""
