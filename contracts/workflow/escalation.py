"""What a record keeps of those who let its turn, or its lease, run out."""

from datetime import datetime

from contracts.core.base import Model
from contracts.workflow.facts import Fact


class Silence(Model):
    """An agent let a lease or a turn run out `at` this time, and has not been seen since."""

    agent: str
    at: datetime
    counts_from: datetime
    """From then on the agent counts as stopped."""


class Escalation(Model):
    """The turn was taken from silent agents, and nobody has moved it since."""

    taken_from: str
    """The agent or lane that had it."""
    agents: tuple[str, ...] = ()
    """Those whose stall speaks for this item, so that the operators get no notice of it."""


LAST_ACTED = Fact[datetime | None]("last-acted", datetime | None)
"""When the given agent last did anything, in any repository."""
MAKER = Fact[str | None]("maker", str | None)
"""The actor whose work the given pull request is, if it comes from a shared account."""

UNVETTED = "unvetted"
"""Among the facts of a ledger from rules that did not ask who stood behind an agent's turn."""
BEFORE_ESCALATION = {LAST_ACTED.name: None, MAKER.name: None, UNVETTED: None}
