"""Revisions of a pull request, and the verdicts bound to them."""

from contracts.part import Part


class Review(Part):
    pass
