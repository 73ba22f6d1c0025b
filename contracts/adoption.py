"""Workstreams, and evidence that a change is in use."""

from contracts.part import Part


class Adoption(Part):
    pass
