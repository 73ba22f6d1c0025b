"""Asking someone, and carrying the answer back."""
