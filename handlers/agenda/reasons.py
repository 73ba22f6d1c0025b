"""What makes an open item an actor's."""

from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import dataclass

from contracts.core.refs import ItemRef
from contracts.openwork.model import Reason
from contracts.report.findings import Summary
from contracts.workflow.labels import State
from handlers.agenda.identity import Identity
from handlers.claims.state import claim_on
from handlers.core.overdue import left_by
from handlers.requests.state import question_of


@dataclass(frozen=True)
class PullDetails:
    """What a pull request's summary leaves out."""

    requested: Collection[str] = ()
    """The accounts whose review is requested."""
    participants: Collection[str] = ()
    """The actors in its ledger."""
    teams: Collection[str] = ()
    """The teams whose review is requested."""


def handed_off(index: Iterable[Summary], name: str) -> set[ItemRef]:
    """The pull requests that ended this actor's claims. They are its own, whatever the account."""
    parts = (item.record.work for item in index if item.record.work)
    return {
        ref for work in parts if work.latest and work.latest.actor == name for ref in work.pulls
    }


def reasons(
    item: Summary, me: Identity, pull: PullDetails, own_pulls: Container[ItemRef]
) -> Iterator[Reason]:
    record, name = item.record, me.actor.name
    if item.closed_at or item.ignored or record.terminal:
        return
    if me.acts_for(record.owner):
        yield "lane" if record.standing == "lane" else "turn"
    elif name in left_by(record) and record.state == State.READY:
        yield "lane"  # The operators have it since this agent stopped. It may still claim it.
    if (claim := claim_on(record)) and claim.actor == name:
        yield "claim"
    if (question := question_of(record)) and me.acts_for(question.asker):
        yield "asker"
    if item.subject.is_pull and name not in record.declined:
        opened = item.subject.author == me.actor.account
        if item.ref in own_pulls or (opened and (me.has_the_account or name in pull.participants)):
            yield "author"
        for_team = not opened and any(map(me.acts_for, pull.teams))
        if for_team or (me.has_the_account and me.actor.account in pull.requested):
            yield "reviewer"
