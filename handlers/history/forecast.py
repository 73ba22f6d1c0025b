"""The notices that a repository's past would have brought, by the App's own decision."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from contracts.core.refs import ItemRef
from contracts.history.backtest import Notices
from contracts.policy.model import Policy
from contracts.workflow.actors import OPERATOR, is_bot
from handlers.core.index import Index
from handlers.history.simulation import Access, Simulation
from handlers.interruptions.decide import Message, next_message
from handlers.interruptions.memory import Memory
from handlers.interruptions.needs import Need, in_order, needs_in
from handlers.interruptions.person import Person, by_person


class Change(NamedTuple):
    """What an item needs of people from this moment on."""

    at: datetime
    item: ItemRef
    needs: list[Need]
    is_reported: bool


def forecast(
    repo: str, sims: Sequence[Simulation], access: Access, policy: Policy, now: datetime
) -> Notices:
    """For people with no channel, who are mentioned."""
    changes = sorted((it for sim in sims for it in _changes(sim, policy)), key=attrgetter("at"))
    sender = _Sender(repo, policy, access)
    for at, together in groupby(changes, attrgetter("at")):
        sender.send_before(at)
        sender.follow(list(together), at)
    sender.send_before(now)
    owners = Counter(owner for owner in sender.comments.values() if owner)
    return Notices(
        turns=owners.total(),
        by_owner=dict(owners.most_common()),
        announcements=len(sender.comments) - owners.total(),
        by_person=dict(sender.mentions.most_common()),
        cards=sum(sim.has_card for sim in sims),
    )


def _changes(sim: Simulation, policy: Policy) -> Iterator[Change]:
    ends = {at for it in sim.intervals for at in (it.start, it.end) if at}
    item = None
    for at in sorted({*sim.summaries, *ends}):
        if item := sim.summaries.get(at, item):
            found = [it.finding for it in sim.intervals if it.holds_at(at)]
            needs = needs_in(item.ref.repo, Index([item]), policy, found, at)
            yield Change(at, item.ref, needs, bool(found))


class _Sender:
    def __init__(self, repo: str, policy: Policy, access: Access) -> None:
        self.comments: dict[tuple[datetime, ItemRef | None], str | None] = {}
        """By time and item, the owner whose turn it tells of. On the report there is neither."""
        self.mentions = Counter[str]()
        self._repo, self._policy, self._memory = repo, policy, Memory()
        admins = [name for name in access if access[name] == "admin"]
        self._operators = policy.operators or admins or [OPERATOR]
        self._needs: defaultdict[str, dict[ItemRef, list[Need]]] = defaultdict(dict)
        self._due: dict[str, datetime] = {}
        self._reported: set[ItemRef] = set()

    def follow(self, changes: Sequence[Change], at: datetime) -> None:
        concerned = set()
        for change in changes:
            (self._reported.add if change.is_reported else self._reported.discard)(change.item)
            concerned |= {name for name, its in self._needs.items() if its.pop(change.item, None)}
            for name, needs in by_person(change.needs, self._names_behind).items():
                self._needs[name][change.item] = needs
                concerned.add(name)
        for name in concerned:
            self._decide(name, at)

    def send_before(self, moment: datetime) -> None:
        while self._due and (at := min(self._due.values())) < moment:
            for name in [name for name, due in self._due.items() if due == at]:
                self._decide(name, at)

    def _decide(self, name: str, at: datetime) -> None:
        person = Person(name, {self._repo: self._policy})
        needs = in_order(need for of_item in self._needs[name].values() for need in of_item)
        self._due.pop(name, None)
        while (message := next_message(person, needs, self._memory, at)) and message.due_at <= at:
            self._send(message, at)
        if message:
            self._due[name] = message.due_at

    def _send(self, message: Message, at: datetime) -> None:
        self._memory.learn(self._repo, message.telling(self._repo, "mention", at))
        self.mentions[message.to] += 1
        first = message.needs[0]
        if first.item and (message.is_one_turn(self._repo) or not self._reported):
            self.comments[at, first.item.ref] = first.owner
        else:
            self.comments[at, None] = None

    def _names_behind(self, _: str, owner: str) -> list[str]:
        names = self._operators if owner == OPERATOR else [owner]
        return [it for it in names if not (is_bot(it) or self._policy.is_agent_or_lane(it))]
