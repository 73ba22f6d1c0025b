"""What claims need to know of other items: who holds them, and who pushed to them."""

from collections.abc import Awaitable, Callable
from datetime import datetime

from bot.engine.repository import Repository
from bot.engine.watcher import Watcher
from bot.github.errors import NotFound
from contracts.card import Card
from contracts.claims import Claimant, Pushes
from contracts.labels import State
from contracts.refs import ItemRef
from contracts.snapshot import Snapshot
from handlers.claiming import claim_on, held_by

_PULL = "/repos/{owner}/{repo}/pulls/{pull_number}"
_ACTIVITY = "/repos/{owner}/{repo}/activity"
_PUSHES = ("push", "force_push", "branch_creation")

Preview = Callable[[ItemRef], Awaitable[Card | None]]
"""The card that an item's unseen events lead to, if no limit that spans items applies."""


async def count_held(
    watcher: Watcher, repo: Repository, snapshot: Snapshot, claimant: Claimant, preview: Preview
) -> int:
    """The index answers, unless it would refuse: a handoff may be waiting for its own pass."""
    here, agent = snapshot.subject.ref, repo.policy.actors[claimant.actor]
    refs = [item.ref for item in held_by(watcher.index, claimant.actor) if item.ref != here]
    if len(refs) < agent.max_claims:
        return len(refs)
    claims = [claim_on(card.record) for ref in refs if (card := await preview(ref))]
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


async def last_pushes(watcher: Watcher, pushes: Pushes) -> dict[str, datetime]:
    """From the branch's activity, since a commit's author and date are whatever git was told."""
    gateway, (repo, number) = watcher.gateway, pushes.pull
    try:
        pull = await gateway.get(_PULL, repo=repo, pull_number=number)
        home = pull["head"]["repo"] and watcher.repo_named(pull["head"]["repo"]["full_name"])
        if not home:  # A fork that the App cannot read.
            return {}
        branch = f"refs/heads/{pull['head']['ref']}"
        activity = await gateway.get(_ACTIVITY, repo=home.name, ref=branch, per_page=100)
    except NotFound:
        return {}
    latest: dict[str, datetime] = {}
    for each in activity:  # The newest comes first.
        at = datetime.fromisoformat(each["timestamp"])
        if each["actor"] and each["activity_type"] in _PUSHES and at <= (pushes.until or at):
            latest.setdefault(each["actor"]["login"].lower(), at)
    return latest
