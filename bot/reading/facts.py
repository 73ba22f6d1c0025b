"""Where each kind of fact comes from."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bot.reading import request_facts, team_facts
from bot.reading.cache import Cache
from bot.reading.claim_facts import Preview, blocking, count_held, last_pushes
from bot.reading.evidence_facts import read_evidence
from bot.reading.holder_facts import read_holders
from bot.reading.repository import Repository
from contracts.claims.model import (
    BLOCKING,
    HELD,
    LAST_BUSY,
    LAST_PUSHES,
    REJECTION,
    Blocking,
    Claimant,
    PushesTo,
    Rejection,
)
from contracts.core.refs import ItemRef, Sha
from contracts.notifications.model import CHANNELS
from contracts.requests.model import ANSWER, FREE_CODE, HOME, UPTAKE, Uptake
from contracts.review.model import CHANGES, HOLDERS, IN_PLACE, PUSHERS, WRITERS, Changes, Holders
from contracts.review.same_change import BEFORE_MERGES, FULL_SHA, SAME_CHANGE
from contracts.runs.model import HOLDS, HOLDS_AT_START, RELATED_RUNS, Holds, Tally
from contracts.snapshot import Snapshot
from contracts.workflow.actors import Permission
from contracts.workflow.brief import Brief
from contracts.workflow.escalation import LAST_ACTED, MAKER
from contracts.workflow.evidence import EVIDENCE, Evidence, Link
from contracts.workflow.facts import BRIEF, HEALTHY, ITEM, PERMISSION, WAITS_ON, OtherItem
from contracts.workflow.teams import MEMBER, TEAM, Access
from handlers.claims.state import last_busy, rejection_of
from handlers.core.briefs import brief_of
from handlers.fold.findings import is_healthy
from handlers.fold.summary import closed_by
from handlers.requests.state import uptake
from handlers.runs.related import holds_on, related, tally_of


@dataclass(frozen=True)
class Asked:
    """Who asks: a rule about `snapshot`, in `repo`."""

    cache: Cache
    repo: Repository
    snapshot: Snapshot
    preview: Preview | None
    """None inside a preview."""


@dataclass(frozen=True)
class Source:
    fetch: Callable[[Asked, str], Awaitable[Any]]
    needs_index: bool = False
    """The answer depends on other items, so it waits until all of them are indexed."""
    exclusive: bool = False
    """The answer guards a limit that spans items, so it must hold until the commit."""


async def permission(asked: Asked, login: str) -> Permission:
    return await asked.repo.people.permission(asked.repo.name, login)


async def brief(asked: Asked, _: str) -> Brief:
    return brief_of(asked.snapshot.body, asked.repo.name)


async def item(asked: Asked, name: str) -> OtherItem:
    """An open item comes from the index, since its closing will bring its waiters back here."""
    ref = ItemRef.parse(name)
    known = asked.cache.index.get(ref)
    if known and known.closed_at is None:
        return OtherItem(ref=ref, status="open")
    return await asked.cache.reader.other_item(ref)


async def waits_on(asked: Asked, name: str) -> tuple[ItemRef, ...]:
    return tuple(asked.cache.index.reachable(ItemRef.parse(name)))


async def healthy(asked: Asked, name: str) -> bool:
    ref, cache = ItemRef.parse(name), asked.cache
    repo = cache.repo_named(ref.repo)
    if repo is None:
        return False
    return is_healthy(cache.index.get(ref), cache.index, repo.policy, cache.gateway.now())


async def channels(asked: Asked, owner: str) -> tuple[str, ...]:
    """An agent's, or those of a lane and its agents."""
    names = {owner, *asked.repo.policy.agents_for(owner)}
    return tuple(it.name for it in asked.cache.phone.channels.values() if it.actor in names)


async def evidence(asked: Asked, link: str) -> Evidence:
    return await read_evidence(asked.cache, Link.parse(link))


async def held(asked: Asked, claimant: str) -> int:
    if asked.preview is None:
        return 0
    who = Claimant.parse(claimant)
    return await count_held(asked.cache, asked.repo, asked.snapshot, who, asked.preview)


async def lane_busy(asked: Asked, lane: str) -> datetime | None:
    return last_busy(asked.cache.index, lane, asked.cache.gateway.now())


async def in_place(asked: Asked, since: str) -> datetime | None:
    after = datetime.fromisoformat(since) if since else None
    return await asked.repo.revisions.in_place(asked.snapshot, asked.cache.app, after)


async def changes(asked: Asked, _: str) -> Changes:
    return await asked.repo.revisions.changes(asked.snapshot, asked.repo.policy)


async def pushers(asked: Asked, revision: str) -> tuple[str, ...]:
    return await asked.repo.revisions.pushers.of(asked.snapshot, revision)


async def same_change(asked: Asked, span: str) -> bool | None:
    old, new = map(Sha, span.split(".."))
    return await asked.repo.revisions.same_change.between(asked.snapshot, old, new)


async def before_merges(asked: Asked, sha: str) -> tuple[Sha, ...] | None:
    return await asked.repo.revisions.same_change.before_merges(asked.snapshot, Sha(sha))


async def full_sha(asked: Asked, typed: str) -> Sha | None:
    return await asked.repo.revisions.same_change.full_sha(asked.snapshot, typed)


async def writers(asked: Asked, _: str) -> dict[str, Permission]:
    return await asked.repo.people.writers(asked.repo.name)


async def pushes(asked: Asked, which: str) -> dict[str, datetime]:
    return await last_pushes(asked.cache, PushesTo.parse(which))


async def rejection(asked: Asked, name: str) -> Rejection | None:
    return rejection_of(asked.cache.index.get(ItemRef.parse(name)), asked.repo.policy)


async def holders(asked: Asked, _: str) -> Holders:
    return await read_holders(asked.cache, asked.repo, asked.snapshot, asked.preview)


async def blocked_by(asked: Asked, _: str) -> Blocking:
    return blocking(asked.cache, asked.repo, asked.snapshot)


async def answer_used(asked: Asked, about: str) -> Uptake:
    return uptake(asked.cache.index, asked.snapshot.subject.ref, about)


async def last_acted(asked: Asked, agent: str) -> datetime | None:
    return asked.cache.index.last_acted(agent)


async def maker(asked: Asked, name: str) -> str | None:
    pull = asked.cache.index.get(ItemRef.parse(name))
    return pull.record.review.maker if pull and pull.record.review else None


async def holds(asked: Asked, _: str) -> Holds:
    ref, cache = asked.snapshot.subject.ref, asked.cache
    others = related(ref, closed_by(asked.snapshot), cache.index)
    return holds_on(ref, others, cache.index, cache.gateway.now())


async def related_runs(asked: Asked, _: str) -> Tally:
    snapshot = asked.snapshot
    return tally_of(related(snapshot.subject.ref, closed_by(snapshot), asked.cache.index))


async def member(asked: Asked, about: str) -> bool:
    return await team_facts.is_member(asked.repo, about)


async def team(asked: Asked, about: str) -> Access:
    return await team_facts.team_access(asked.repo, about)


SOURCES: dict[str, Source] = {
    PERMISSION.name: Source(permission),
    MEMBER.name: Source(member),
    TEAM.name: Source(team),
    BRIEF.name: Source(brief),
    CHANNELS.name: Source(channels),
    IN_PLACE.name: Source(in_place),
    CHANGES.name: Source(changes),
    PUSHERS.name: Source(pushers),
    SAME_CHANGE.name: Source(same_change),
    BEFORE_MERGES.name: Source(before_merges),
    FULL_SHA.name: Source(full_sha),
    WRITERS.name: Source(writers),
    ITEM.name: Source(item, needs_index=True),
    HOME.name: Source(request_facts.home, needs_index=True),
    FREE_CODE.name: Source(request_facts.unused_code, needs_index=True, exclusive=True),
    ANSWER.name: Source(request_facts.answer, needs_index=True),
    WAITS_ON.name: Source(waits_on, needs_index=True),
    HELD.name: Source(held, needs_index=True, exclusive=True),
    LAST_BUSY.name: Source(lane_busy, needs_index=True),
    LAST_PUSHES.name: Source(pushes),
    REJECTION.name: Source(rejection, needs_index=True),
    HOLDERS.name: Source(holders, needs_index=True),
    BLOCKING.name: Source(blocked_by),
    UPTAKE.name: Source(answer_used, needs_index=True),
    LAST_ACTED.name: Source(last_acted, needs_index=True),
    MAKER.name: Source(maker, needs_index=True),
    HOLDS.name: Source(holds, needs_index=True),
    HOLDS_AT_START.name: Source(holds, needs_index=True, exclusive=True),
    RELATED_RUNS.name: Source(related_runs, needs_index=True),
    EVIDENCE.name: Source(evidence),
    HEALTHY.name: Source(healthy, needs_index=True),
}
