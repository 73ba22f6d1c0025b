"""What monitors report."""

from contracts.part import Part


class Signal(Part):
    pass
