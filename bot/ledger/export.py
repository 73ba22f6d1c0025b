"""The lines of an export. A policy comes just before the first item that needs it."""

from collections.abc import AsyncIterator, Iterator

from bot.github import document
from bot.github.nodes import absent
from bot.ledger.reader import read_ledgers, require_ledger
from bot.reading.cache import Cache
from bot.reading.repository import Repository
from contracts.core.refs import Sha
from contracts.core.text import one_line
from contracts.ledger.export import (
    EXPORT_FORMAT,
    End,
    EntryLine,
    Header,
    ItemHeading,
    Line,
    PolicyText,
)
from contracts.ledger.model import Ledger, Run


async def export_lines(
    cache: Cache, repo: Repository, number: int | None = None
) -> AsyncIterator[Line]:
    """Of one item, or else of every item that has or had a card."""
    of = str(repo.ref(number)) if number else repo.name
    yield Header(kind="export", version=EXPORT_FORMAT, of=of, at=cache.gateway.now())
    written: set[Sha] = set()
    items = entries = 0
    async for ledger in _ledgers(cache, repo, number):
        used = [entry.policy for run in (*ledger.former, ledger.entries) for entry in run]
        for sha in dict.fromkeys(sha for sha in used if sha and sha not in written):
            written.add(sha)
            yield PolicyText(kind="policy", sha=sha, text=await _policy_text(cache, repo, sha))
        for line in item_lines(ledger):
            yield line
        items, entries = items + 1, entries + len(used)
    yield End(kind="end", items=items, entries=entries)


def item_lines(ledger: Ledger) -> Iterator[Line]:
    heading = ItemHeading(
        kind="item",
        subject=ledger.subject,
        title=one_line(ledger.title, 256),
        url=ledger.url,
        closed_at=ledger.closed_at,
    )
    for run in ledger.former:
        yield heading.evolve(former=True)
        yield from _entry_lines(run)
    yield heading.evolve(record=ledger.record, doubts=ledger.doubts)
    yield from _entry_lines(ledger.entries)


def _entry_lines(run: Run) -> Iterator[EntryLine]:
    return (EntryLine.model_validate(dict(entry, kind="entry")) for entry in run)


async def _ledgers(cache: Cache, repo: Repository, number: int | None) -> AsyncIterator[Ledger]:
    if number:
        yield await require_ledger(cache, repo, number)
        return
    async for ledger in read_ledgers(cache, repo):
        if ledger.entries or ledger.doubts:
            yield ledger


async def _policy_text(cache: Cache, repo: Repository, sha: Sha) -> str | None:
    variables = {"repo": repo.node_id, "owner": repo.name.partition("/")[0], "blob": sha}
    data = await cache.gateway.query(
        document("policy_text"), variables, tolerate=absent("defaults")
    )
    files = (holder["policy"] for holder in data.values() if holder and holder["policy"])
    return next((file.get("text") for file in files), None)
