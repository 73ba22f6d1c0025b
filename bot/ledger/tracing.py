"""Reading an item, and the items that it waits for, to explain it."""

from collections import deque
from dataclasses import replace

from bot.github import Forbidden, NotFound
from bot.ledger.reader import require_ledger
from bot.reading.cache import Cache
from bot.reading.evaluate import evaluate
from bot.reading.facts import SOURCES
from bot.reading.repository import Repository
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.ledger.card import Entry
from contracts.ledger.model import Ledger, history
from contracts.snapshot import Snapshot, Timeline
from contracts.why.model import Explanation
from contracts.workflow.events import Due
from contracts.workflow.facts import HEALTHY, ITEM, WAITS_ON
from handlers.fold.decide import Decision
from handlers.fold.findings import gaps
from handlers.fold.summary import summarise
from handlers.why.explain import explain
from handlers.why.known import Known

MOST_ITEMS = 50
UNSEEN = "It does not exist, or this token cannot see it."
_OF_FOLLOWED_ITEMS = {ITEM.name, WAITS_ON.name, HEALTHY.name}

_Read = tuple[Repository, Snapshot] | str
"""An item, or why it cannot be read."""


async def trace(cache: Cache, repo: Repository, number: int) -> Explanation:
    ledger = await require_ledger(cache, repo, number)
    cache.loaded = True  # With all that these items follow, though not with every item.
    read = await _read_all(cache, ledger.subject.ref)
    if read[ledger.subject.ref] == UNSEEN:
        raise NotFound(f"{repo.ref(number)} was deleted while it was being read.")
    if isinstance(why_not := read[ledger.subject.ref], str):
        raise InputError(f"{repo.ref(number)}: {why_not}")
    # The furthest first, since each is judged by those that it waits for.
    items = {
        each: it if isinstance(it, str) else await _know(cache, *it)
        for each, it in reversed(read.items())
    }
    return explain(ledger, items, await _event_links(cache, ledger), cache.gateway.now())


async def _read_all(cache: Cache, start: ItemRef) -> dict[ItemRef, _Read]:
    read: dict[ItemRef, _Read] = {}
    waiting = deque([start])
    while waiting and len(read) < MOST_ITEMS:
        if (ref := waiting.popleft()) not in read:
            read[ref] = found = await (_read if ref == start else _read_other)(cache, ref)
            waiting += () if isinstance(found, str) else await _index(cache, *found)
    return read


async def _read_other(cache: Cache, ref: ItemRef) -> _Read:
    try:
        return await _read(cache, ref)
    except (NotFound, Forbidden):
        return UNSEEN


async def _read(cache: Cache, ref: ItemRef) -> _Read:
    repo = cache.repo_named(ref.repo) or await cache.add_repo(ref.repo)
    snapshot = await cache.read(repo, ref.number)
    if snapshot and (why := snapshot.stored.unreadable):
        return f"Its card cannot be read. {why}"
    return (repo, snapshot) if snapshot else UNSEEN


async def _index(cache: Cache, repo: Repository, snapshot: Snapshot) -> list[ItemRef]:
    """Index the item, and name those that it follows."""
    if card := snapshot.stored.card:
        cache.index.put(summarise(snapshot, card, repo.policy))
        return [] if card.record.terminal else sorted(card.record.follows)
    decision = await evaluate(cache, repo, snapshot)
    cache.index.put(decision.summary)
    # Its wait may seem to have run out, as long as what it waits for is not indexed.
    return sorted({ref for _, record in history(decision.card.ledger) for ref in record.follows})


async def _know(cache: Cache, repo: Repository, snapshot: Snapshot) -> Known:
    """A card is taken at its word. Only the App can say what later events change."""
    card, now = snapshot.stored.card, cache.gateway.now()
    decision = await evaluate(
        cache, repo, replace(snapshot, timeline=Timeline()) if card else snapshot
    )
    summary = summarise(snapshot, card, repo.policy) if card else decision.summary
    cache.index.put(summary)
    return Known(
        snapshot=snapshot,
        summary=summary,
        policy=repo.policy,
        entries=(card or decision.card).ledger,
        missed=_missed(decision, len(card.ledger), repo) if card else None,
        stalls=cache.findings_of(repo, summary),
        gaps=[gap for gap in gaps(summary, cache.index, repo.policy) if gap.counts_from > now],
    )


def _missed(decision: Decision, recorded: int, repo: Repository) -> Entry | None:
    if decision.summary.ignored or decision.summary.obstacle:
        return None
    for entry in decision.card.ledger[recorded:]:
        long_ago = entry.recorded_at - entry.event.at > repo.policy.durations.grace
        if isinstance(entry.event, Due) and long_ago and not any(map(_needs_all, entry.facts)):
            return entry
    return None


def _needs_all(question: str) -> bool:
    """Whether the answer depends on items that were not read, and so may be wrong."""
    name = question.partition(":")[0]
    return name in SOURCES and SOURCES[name].needs_index and name not in _OF_FOLLOWED_ITEMS


async def _event_links(cache: Cache, ledger: Ledger) -> dict[str, str]:
    """GraphQL gives most events no address. REST gives the number that makes one."""
    linkless = (entry.event.account and not entry.event.url for entry in ledger.entries)
    if ledger.entries and not any(linkless):
        return {}
    events = cache.gateway.pages(
        "/repos/{owner}/{repo}/issues/{issue_number}/timeline",
        repo=ledger.subject.ref.repo,
        issue_number=ledger.subject.ref.number,
    )
    return {
        event["node_id"]: f"{ledger.url}#event-{event['id']}"
        async for event in events
        if event.get("id") and event.get("node_id")
    }
