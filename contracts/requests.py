"""A question put to someone, and what became of it."""

from contracts.part import Part


class Request(Part):
    pass
