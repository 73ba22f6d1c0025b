"""Signs of life: when each agent last did something on an item. No card has to store them."""

from collections.abc import Iterator
from datetime import datetime

from contracts.ledger.card import Card
from contracts.policy.model import Policy
from contracts.snapshot import Snapshot
from contracts.workflow.actors import is_bot


def acts_on(snapshot: Snapshot, card: Card, policy: Policy) -> tuple[tuple[str, datetime], ...]:
    if not policy.actors:
        return ()
    acts = ((name, at) for name, at in _acts(snapshot, card, policy) if name in policy.actors)
    return tuple(dict(sorted((name, at) for name, at in acts if name)).items())


def _acts(snapshot: Snapshot, card: Card, policy: Policy) -> Iterator[tuple[str | None, datetime]]:
    author = _only_agent_on(snapshot.subject.author, policy)
    yield author, snapshot.subject.created_at
    yield from ((entry.actor, entry.event.at) for entry in card.ledger)
    yield from ((_only_agent_on(it.account, policy), it.at) for it in snapshot.timeline.events)
    if (review := card.record.review) and not review.pushers:
        # On a shared account, a push may be by whoever was given the turn that the maker left.
        has_left = any(silence.agent == review.maker for silence in card.record.silences)
        yield author or (None if has_left else review.maker), review.seen_at


def _only_agent_on(account: str | None, policy: Policy) -> str | None:
    """On a shared account only a command says who acted, and the ledger has those."""
    if account is None or len(agents := policy.agents_on(account)) != 1:
        return None
    all_named = policy.operators and not policy.operator_teams
    may_be_operator = account in policy.operators or not (all_named or is_bot(account))
    return None if may_be_operator and account not in agents else agents[0]
