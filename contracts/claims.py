"""Claims on a task, and the handoffs that end them."""

from contracts.part import Part


class Work(Part):
    pass
