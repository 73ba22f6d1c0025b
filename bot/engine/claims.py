"""Counting an actor's claims across repositories."""

from collections.abc import Awaitable, Callable

from bot.engine.repository import Repository
from bot.engine.watcher import Watcher
from contracts.claims import Claim, Claimant
from contracts.record import Record
from contracts.refs import ItemRef
from contracts.snapshot import Snapshot
from handlers.claiming import claim_on, held_by

Preview = Callable[[Repository, Snapshot], Awaitable[Record]]
"""The record that an item's unseen events lead to, if no limit that spans items applies."""


async def count_held(
    watcher: Watcher, repo: Repository, snapshot: Snapshot, claimant: Claimant, preview: Preview
) -> int:
    """The index answers, unless it would refuse: a handoff may be waiting for its own pass."""
    here, agent = snapshot.subject.ref, repo.policy.actors[claimant.actor]
    refs = [item.ref for item in held_by(watcher.index, claimant.actor) if item.ref != here]
    if len(refs) < agent.max_claims:
        return len(refs)
    claims = [await _claim_now(watcher, ref, preview) for ref in refs]
    held = [claim for claim in claims if claim and claim.actor == claimant.actor]
    ours = claim_on(await preview(repo, snapshot))
    if ours and ours.actor == claimant.actor:
        return len(held)
    # After an outage this claim may be over already, and later ones were not in its way.
    return sum(claim.since < claimant.at for claim in held)


async def _claim_now(watcher: Watcher, ref: ItemRef, preview: Preview) -> Claim | None:
    repo = watcher.repo_named(ref.repo)
    snapshot = await watcher.read(repo, ref.number) if repo else None
    return claim_on(await preview(repo, snapshot)) if repo and snapshot else None
