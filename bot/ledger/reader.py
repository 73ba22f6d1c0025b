"""Whole ledgers: one request per 100 items, and one more per further 100 comments."""

from collections.abc import AsyncIterator, Callable

from bot.github import NotFound, TooSlow, document
from bot.github.nodes import Node, absent
from bot.github.paging import all_nodes
from bot.github.reader import SMALLEST_PAGE, Listing
from bot.ledger.assembly import assemble
from bot.reading.cache import Cache
from bot.reading.repository import Repository
from contracts.core.refs import ItemRef
from contracts.history.stats import Period
from contracts.ledger.model import Ledger

EVERY_ITEM = Listing("any")
COMMENTS_IN_A_PAGE = 100


async def read_ledgers(
    cache: Cache, repo: Repository, listing: Listing = EVERY_ITEM
) -> AsyncIterator[Ledger]:
    """A ledger for each listed item. That of an item which never had a card is empty."""
    await _know_policy(cache, repo)
    async for page in cache.reader.pages(repo.node_id, listing, query="ledgers"):
        for item in page:
            if ledger := await _completed(cache, repo, item):
                yield ledger


async def ledgers_for(
    cache: Cache,
    repo: Repository,
    period: Period,
    progress: Callable[[int, None], None] = lambda *_: None,
) -> list[Ledger]:
    """Of every item that was open in the period, or in the one before it."""
    found: dict[ItemRef, Ledger] = {}
    for listing in (Listing("open"), Listing("closed", since=period.before().start)):
        async for ledger in read_ledgers(cache, repo, listing):
            found[ledger.subject.ref] = ledger
            progress(len(found), None)
    return list(found.values())


async def read_ledger(cache: Cache, repo: Repository, number: int) -> Ledger | None:
    """None if there is no such item."""
    await _know_policy(cache, repo)
    item = await _with_comments(cache, repo, number)
    return await _completed(cache, repo, item) if item else None


async def require_ledger(cache: Cache, repo: Repository, number: int) -> Ledger:
    if ledger := await read_ledger(cache, repo, number):
        return ledger
    raise NotFound(f"{repo.ref(number)} does not exist, or this token cannot see it.")


async def _know_policy(cache: Cache, repo: Repository) -> None:
    """The policy lists the agents, whose comments must not pass for the App's."""
    if not repo.read:
        await cache.refresh(repo)


async def _completed(cache: Cache, repo: Repository, item: Node) -> Ledger | None:
    comments = await all_comments(cache, repo, item)
    return None if comments is None else assemble(repo.name, item, comments, cache.app_in(repo))


async def all_comments(cache: Cache, repo: Repository, item: Node) -> list[Node] | None:
    """Of a `LedgerHolder`. None if it was deleted meanwhile."""

    async def comments_after(cursor: str) -> Node | None:
        more = await _with_comments(cache, repo, item["number"], cursor)
        return more["comments"] if more else None

    if (comments := await all_nodes(item["comments"], comments_after)) is None:
        return None
    await cache.recognise(repo, [*comments, item])
    return comments


async def _with_comments(
    cache: Cache,
    repo: Repository,
    number: int,
    after: str | None = None,
    count: int = COMMENTS_IN_A_PAGE,
) -> Node | None:
    variables = {"repo": repo.node_id, "number": number, "comments": count, "after": after}
    try:
        data = await cache.gateway.query(document("ledger"), variables, tolerate=absent("item"))
    except TooSlow:
        if count <= SMALLEST_PAGE:
            raise
        return await _with_comments(cache, repo, number, after, count // 2)
    item: Node | None = data["repo"]["item"]
    return item
