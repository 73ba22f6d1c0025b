"""Renames are read from the policy's history, once, and only if an item may hold an old name."""

from bot.reading.repository import Repository
from contracts.snapshot import Snapshot
from contracts.workflow.labels import Family, read_label
from handlers.workflow.renames import is_unlisted, unlisted


async def renames_for(repo: Repository, snapshot: Snapshot) -> dict[str, str]:
    if not (repo.policy.actors and (names := _doubtful_names(repo, snapshot))):
        return {}
    return {old: new for old, new in (await repo.renames()).items() if old in names}


def _doubtful_names(repo: Repository, snapshot: Snapshot) -> set[str]:
    """A label outlives the name on it, and forms and scripts go on using it."""
    card, policy = snapshot.stored.card, repo.policy
    labels = filter(None, (read_label(name, policy.labels) for name in snapshot.labels))
    names = {
        it.value for it in labels if it.family == Family.NEXT and is_unlisted(it.value, policy)
    }
    if card is None:
        return names
    if card.record.standing in ("person", "team"):
        names -= {card.record.owner}
    has_known_others = any(entry.policy != repo.in_force.sha for entry in card.ledger[-1:])
    return names | unlisted(card.record, policy) if has_known_others else names
