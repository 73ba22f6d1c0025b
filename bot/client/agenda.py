"""An actor's agenda as it was last read, with what it was worked out from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.client.client import Client
from contracts.core.refs import ItemRef
from contracts.openwork.model import OpenItem, OpenWork, Unreachable
from contracts.snapshot import Snapshot
from handlers.agenda.identity import Identity
from handlers.agenda.item import AgendaItem
from handlers.core.index import Index
from handlers.fold.findings import next_change
from handlers.openwork.items import merged

GITHUB = "GitHub"


@dataclass(frozen=True)
class Agenda:
    client: Client
    name: str | None
    actor: Mapping[str, Identity]
    """By repository."""
    at: datetime
    items: Sequence[AgendaItem]
    """Most urgent first."""
    outside: Sequence[OpenItem]
    index: Index
    """All that was read, whoever's it is."""
    snapshots: Mapping[ItemRef, Snapshot]
    deadlines: Sequence[datetime]
    """When a rule will next act on each item, if nothing else happens to it."""
    unreachable: tuple[Unreachable, ...]

    @property
    def work(self) -> OpenWork:
        items = merged(self.items, self.outside, self.at)
        work = OpenWork(actor=self.name, at=self.at, items=items, unreachable=self.unreachable)
        return work.evolve(of_an_agent=any(me.actor.kind == "agent" for me in self.actor.values()))

    @property
    def is_stale(self) -> bool:
        """Whether a whole repository could not be read, and not just a card or a team."""
        return not self.actor or any(it.source in (GITHUB, *self.actor) for it in self.unreachable)

    @property
    def next_deadline(self) -> datetime | None:
        """When it may next change, though nothing is written."""
        stalls = (
            next_change(item, self.index, me.policy, self.at)
            for repo, me in self.actor.items()
            for item in self.index.in_repo(repo)
        )
        return min([*self.deadlines, *filter(None, stalls)], default=None)
