"""A research question and its findings."""

from contracts.part import Part


class Research(Part):
    pass
