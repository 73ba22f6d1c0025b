"""Who has worked on the tasks behind a pull request."""

from bot.reading.cache import Cache
from bot.reading.claim_facts import Preview
from bot.reading.repository import Repository
from contracts.review.model import Holders
from contracts.snapshot import Snapshot
from contracts.workflow.facts import PULL
from handlers.claims.holders import holders_of, linked_tasks


async def read_holders(
    cache: Cache, repo: Repository, snapshot: Snapshot, preview: Preview | None
) -> Holders:
    """The index answers, unless a new pull request may have overtaken the pass of its claim."""
    pull, closes = snapshot.subject, PULL.adapter.validate_python(snapshot.facts[PULL.name]).closes
    tasks = linked_tasks(cache.index, pull.ref, closes)
    found = holders_of(pull, tasks, repo.policy)
    if found.maker or snapshot.stored.card or preview is None:
        return found
    cards = [await preview(ref) for ref in closes]
    return holders_of(pull, [*tasks, *(card.record for card in cards if card)], repo.policy)
