"""Which process last wrote a card. By it, processes that share only GitHub learn of each other."""

from datetime import datetime

from contracts.core.base import Model


class Stamp(Model):
    """No rule reads it. Times are GitHub's."""

    role: str
    """`replica`, `serve` or `sweep`."""
    id: str
    since: datetime
    """When the process started."""
    at: datetime
    """When it decided on the write, which may have landed much later."""
