"""The base of a record's optional parts."""

from contracts.core.base import Model
from contracts.core.refs import ItemRef


class Part(Model):
    @property
    def follows(self) -> tuple[ItemRef, ...]:
        """Other items whose changes can change this part."""
        return ()
