"""What an issue's body says about the work."""

from typing import Literal

from contracts.core.base import Model

MOST_WORKSTREAMS = 50
MOST_WORKSTREAM_ITEMS = 250
"""In all of a decision's workstreams."""
TOO_COMPLEX = "The body is too long or too deeply nested to read."
Weight = Literal["light", "heavy"]


class Brief(Model):
    """Each answer is Markdown as typed, and empty when it was not given."""

    goal: str = ""
    acceptance: str = ""
    research: str = ""
    consumers: str = ""
    revisit: str = ""
    weight: Weight | None = None
    bad_weight: str = ""
    workstreams: tuple[str, ...] = ()
    too_complex: bool = False
    """The body was not read, so there are no answers."""
    too_many: bool = False
    """It has more workstreams, or items in them, than a card holds, so none is listed."""
    described: bool = False
    """It follows a template of the repository's own, and someone has filled in some of it."""

    @property
    def missing(self) -> tuple[str, ...]:
        """The headings that a claim needs and that have no answer."""
        needed = {"Goal": self.goal, "Acceptance": self.acceptance}
        return tuple(name for name, answer in needed.items() if not (answer or self.described))
