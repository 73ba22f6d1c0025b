"""Findings, and the stall report that lists them."""
