"""A brief as the ledger keeps it: far shorter than a body can be, with all that a rule acts on."""

from functools import lru_cache

from contracts.workflow.brief import MOST_WORKSTREAM_ITEMS, MOST_WORKSTREAMS, Brief
from contracts.workflow.brief_parser import read_brief
from contracts.workflow.commands import MAX_TEXT
from contracts.workflow.evidence import find_items

KEPT_CHARACTERS = 300


@lru_cache(maxsize=128)
def brief_of(body: str, repo: str) -> Brief:
    """Every pass over an item asks, and its body seldom changes."""
    return _abridged(read_brief(body), repo)


def _abridged(brief: Brief, repo: str) -> Brief:
    """`revisit` is at most one character over `MAX_TEXT`, so that a rule can see an excess."""
    texts = {name: _cut(text) for name, text in brief if isinstance(text, str)}
    texts["revisit"] = brief.revisit.partition("\n")[0][: MAX_TEXT + 1]
    if _too_many(brief.workstreams, repo):
        return brief.evolve(**texts, workstreams=(), too_many=True)
    return brief.evolve(**texts, workstreams=[_keeping_items(s, repo) for s in brief.workstreams])


def _too_many(workstreams: tuple[str, ...], repo: str) -> bool:
    items = (len(find_items(line, repo)) for line in workstreams)
    return len(workstreams) > MOST_WORKSTREAMS or sum(items) > MOST_WORKSTREAM_ITEMS


def _cut(text: str) -> str:
    return text if len(text) <= KEPT_CHARACTERS else f"{text[:KEPT_CHARACTERS]}…"


def _keeping_items(line: str, repo: str) -> str:
    """It is cut between words, since half of `#123` would name another item."""
    if len(line) <= KEPT_CHARACTERS:
        return line
    start = line[:KEPT_CHARACTERS].rpartition(" ")[0]
    kept = set(find_items(start, repo))
    rest = (ref.seen_from(repo) for ref in find_items(line, repo) if ref not in kept)
    return " ".join([f"{start} …", *rest]).strip()
