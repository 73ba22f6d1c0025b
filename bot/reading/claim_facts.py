"""What claims need to know of other items: who holds them, and who pushed to them."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime

from bot.github.http.errors import NotFound
from bot.github.pushes import pushes_to
from bot.reading.cache import Cache
from bot.reading.repository import Repository
from contracts.claims.model import SUB_ISSUES, Blocking, Claimant, PushesTo
from contracts.core.refs import ItemRef
from contracts.ledger.card import Card
from contracts.snapshot import Snapshot
from contracts.workflow.facts import BLOCKERS, HIDDEN
from contracts.workflow.labels import State
from handlers.claims.state import claim_on, counted_claim, held_by

_PULL = "/repos/{owner}/{repo}/pulls/{pull_number}"

Preview = Callable[[ItemRef], Awaitable[Card | None]]
"""The card that an item's unseen events lead to, if no limit that spans items applies."""


async def count_held(
    cache: Cache, repo: Repository, snapshot: Snapshot, claimant: Claimant, preview: Preview
) -> int:
    """The index answers, unless it would refuse: a handoff may be waiting for its own pass."""
    here, agent = snapshot.subject.ref, repo.policy.actors[claimant.actor]
    refs = [item.ref for item in held_by(cache.index, claimant.actor) if item.ref != here]
    if len(refs) < agent.max_claims:
        return len(refs)
    claims = [counted_claim(card.record) for ref in refs if (card := await preview(ref))]
    held = [claim for claim in claims if claim and claim.actor == claimant.actor]
    if (card := await preview(here)) and _came_and_went(claimant, card):
        # After an outage a claim may be over already, and later ones were not in its way.
        return sum(claim.since < claimant.at for claim in held)
    return len(held)


def _came_and_went(claimant: Claimant, card: Card) -> bool:
    """Losing to a rival is not that: the rival may be over its own limit, and be refused."""
    standing = claim_on(card.record)
    accepted = any(
        (entry.actor, entry.event.at) == claimant and entry.change.get("state") == State.IN_PROGRESS
        for entry in card.ledger
    )
    return accepted and not (standing and standing.actor == claimant.actor)


def blocking(cache: Cache, repo: Repository, snapshot: Snapshot) -> Blocking:
    """The ledger keeps this unasked, so a public one must not name a private repository."""

    def may_name(ref: ItemRef | None) -> bool:
        home = cache.repo_named(ref.repo) if ref else None
        return repo.private or home is None or not home.private

    sub_issues = SUB_ISSUES.adapter.validate_python(snapshot.facts.get(SUB_ISSUES.name, ()))
    still_open = [item for item in sub_issues if item.status == "open"]
    items = (*BLOCKERS.adapter.validate_python(snapshot.facts[BLOCKERS.name]), *still_open)
    named = [item for item in items if may_name(item.ref) and may_name(item.original)]
    private = sum(item.status == "open" for item in items if item not in named)
    hidden = "blockers" in snapshot.facts.get(HIDDEN.name, ())
    own = sorted(item.ref for item in still_open if may_name(item.ref))
    return Blocking(items=tuple(named), private=private, hidden=hidden, sub_issues=own)


async def last_pushes(cache: Cache, pushes: PushesTo) -> dict[str, datetime]:
    """From the branch's activity, since a commit's author and date are whatever git was told."""
    gateway, (repo, number) = cache.gateway, pushes.pull
    latest: dict[str, datetime] = {}
    with suppress(NotFound):
        head = (await gateway.get(_PULL, repo=repo, pull_number=number))["head"]
        home = head["repo"] and cache.repo_named(head["repo"]["full_name"])
        if not home:  # A fork that the App cannot read.
            return {}
        async for push in pushes_to(gateway, home.name, head["ref"]):
            if push.account and push.at <= (pushes.until or push.at):
                latest.setdefault(push.account, push.at)
    return latest
