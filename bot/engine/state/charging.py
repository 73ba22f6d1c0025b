"""Whose budget an item's writes come out of. The ledger says, so a restart changes nothing."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.engine.state.outsiders import Outsiders, lacks_access
from bot.github import Priority
from bot.reading.repository import Repository
from contracts.ledger.card import Entry
from contracts.snapshot import Snapshot
from contracts.workflow.events import Due
from contracts.workflow.facts import PERMISSION
from handlers.fold.decide import Decision


@dataclass(frozen=True, slots=True)
class Cause:
    writes: Priority = Priority.WAKE
    """Of what the decision owes."""
    wakes: Priority = Priority.WAKE
    """Of the item's deadlines, which are outsiders' work until anyone else takes part."""
    checks: Priority = Priority.WAKE
    """Of following its CI, which its author's pushes set off."""


class Attribution:
    """`senders` are the accounts whose webhooks asked for this pass."""

    def __init__(
        self,
        outsiders: Outsiders,
        repo: Repository,
        snapshot: Snapshot,
        decision: Decision,
        senders: Collection[str] = (),
    ) -> None:
        self._outsiders, self._repo = outsiders, repo
        self._subject, self._ledger = snapshot.subject, decision.card.ledger
        self._stored = snapshot.stored.ledger
        self._fresh = self._ledger[len(self._stored) :]
        self._owes, self._writable = bool(decision.owed), decision.writable
        self._unknown: list[str] = []
        # Whoever waits behind a backlog that takes several commits has asked for them all.
        events = snapshot.timeline.events if self._fresh else ()
        behind = (it.account for it in events if not decision.card.seen.covers(it))
        self._senders = dict.fromkeys([*senders, *filter(None, behind)])

    def guess(self) -> Cause:
        """With no request. An unknown account has the benefit of the doubt."""
        for entry in self._fresh:
            for question, answer in entry.facts.items():
                name, _, login = question.partition(":")
                if name == PERMISSION.name:
                    self._outsiders.learn(self._repo, login, answer)
        by_outsider = self._subject.is_pull and self._is_outsider(self._subject.author)
        return Cause(self._writes(), _priority(self._is_their_own()), _priority(by_outsider))

    async def settle(self) -> Cause:
        """Asks GitHub about an account only where a write depends on the answer."""
        while True:
            cause = self.guess()
            self._unknown.clear()
            self._writes()
            if not (self._unknown and self._writable and (self._fresh or self._owes)):
                return cause
            await self._outsiders.look_up(self._repo, self._unknown[0])

    def _writes(self) -> Priority:
        entries = self._fresh or (_last_commit(self._stored) if self._owes else ())
        actors = _accounts_in(entries)
        if not all(map(self._is_outsider, actors)):
            return Priority.COMMAND
        if any(isinstance(entry.event, Due) for entry in entries):
            theirs = self._is_their_own()
        else:
            theirs = bool(actors) or self._is_their_push(entries) or self._is_their_own()
        if theirs and not all(map(self._is_outsider, self._senders)):
            return Priority.COMMAND
        return _priority(theirs)

    def _is_their_own(self) -> bool:
        return all(map(self._is_outsider, [*_accounts_in(self._ledger), self._subject.author]))

    def _is_their_push(self, entries: Sequence[Entry]) -> bool:
        earlier = self._ledger[: len(self._ledger) - len(entries)]
        moved = entries and (not earlier or earlier[-1].revision != entries[-1].revision)
        return bool(moved) and self._subject.is_pull and self._is_outsider(self._subject.author)

    def _is_outsider(self, login: str | None) -> bool:
        if login is None:
            return False
        if (known := self._outsiders.is_outsider(self._repo, login)) is not None:
            return known
        question = PERMISSION.question(login)
        for entry in reversed(self._ledger):
            if question in entry.facts:
                return lacks_access(entry.facts[question])
        self._unknown.append(login)
        return False


def _last_commit(ledger: Sequence[Entry]) -> Sequence[Entry]:
    return [entry for entry in ledger if entry.recorded_at == ledger[-1].recorded_at]


def _accounts_in(entries: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(entry.event.account for entry in entries if entry.event.account))


def _priority(is_outsiders: bool) -> Priority:
    return Priority.OUTSIDER if is_outsiders else Priority.WAKE
