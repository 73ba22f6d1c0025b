"""What is known of all items, and who waits on whom."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from functools import lru_cache

from contracts.core.base import Model
from contracts.core.refs import ItemRef
from contracts.report.findings import Summary
from contracts.workflow.escalation import Silence
from handlers.core.groups import Group, groups_of


class Index:
    def __init__(self, items: Iterable[Summary] = ()) -> None:
        self._items: defaultdict[str, dict[int, Summary]] = defaultdict(dict)
        self._groups: defaultdict[tuple[str, Group], dict[int, Summary]] = defaultdict(dict)
        self._waiters: defaultdict[ItemRef, set[ItemRef]] = defaultdict(set)
        self._silences: defaultdict[str, dict[ItemRef, Silence]] = defaultdict(dict)
        self._acted: dict[tuple[str, str | None], datetime] = {}
        self._closers: defaultdict[ItemRef, set[ItemRef]] = defaultdict(set)
        self._pauses: set[ItemRef] = set()
        self._rests: dict[ItemRef, dict[str, datetime]] = {}
        for item in items:
            self.put(item)

    def __iter__(self) -> Iterator[Summary]:
        return (item for items in self._items.values() for item in items.values())

    def get(self, ref: ItemRef) -> Summary | None:
        return self._items.get(ref.repo, {}).get(ref.number)

    def in_repo(self, repo: str) -> list[Summary]:
        return list(self._items.get(repo, {}).values())

    def in_group(self, repo: str, group: Group) -> Mapping[int, Summary]:
        """By number. It spares a reader the walk through all of a repository's items."""
        return self._groups.get((repo, group), {})

    def put(self, item: Summary) -> None:
        self.drop(item.ref)
        times: dict[object, datetime] = {}
        _compact(item.subject, times)
        _compact(item.record, times)
        self._items[item.ref.repo][item.ref.number] = item
        for group in groups_of(item):
            self._groups[item.ref.repo, group][item.ref.number] = item
        for target in item.record.follows:
            self._waiters[target].add(item.ref)
        for silence in item.record.silences:
            self._silences[silence.agent][item.ref] = silence
        for agent, at in item.acts:
            for key in ((agent, None), (agent, item.ref.repo)):
                self._acted[key] = max(at, self._acted.get(key, at))
        for task in item.links:
            self._closers[task].add(item.ref)
        if item.pauses:
            self._pauses.add(item.ref)
        if item.record.runs and item.record.runs.rests:
            self._rests[item.ref] = item.record.runs.rests

    def drop(self, ref: ItemRef) -> None:
        item = self._items.get(ref.repo, {}).pop(ref.number, None)
        for group in groups_of(item) if item else ():
            del self._groups[ref.repo, group][ref.number]
        for target in item.record.follows if item else ():
            _unlink(self._waiters, target, ref)
        for task in item.links if item else ():
            _unlink(self._closers, task, ref)
        self._pauses.discard(ref)
        self._rests.pop(ref, None)
        for silence in item.record.silences if item else ():
            del self._silences[silence.agent][ref]

    def last_acted(self, agent: str, repo: str | None = None) -> datetime | None:
        """In `repo`, or anywhere."""
        return self._acted.get((agent, repo))

    def silences(self, agent: str) -> dict[ItemRef, Silence]:
        """Where the agent has let a lease or a turn run out, by the cards."""
        return self._silences.get(agent, {})

    def waiters(self, ref: ItemRef) -> list[ItemRef]:
        """The items to look at again when `ref` changes."""
        return sorted(self._waiters.get(ref, ()))

    def closers(self, ref: ItemRef) -> list[ItemRef]:
        """The pull requests that say they close this issue."""
        return sorted(self._closers.get(ref, ()))

    def pauses(self, repo: str) -> list[ItemRef]:
        return [ref for ref in self._pauses if ref.repo == repo]

    def rests(self, repo: str, now: datetime) -> dict[str, datetime]:
        """Until when each of the repository's resting actors rests."""
        rests = (it for ref, its in self._rests.items() if ref.repo == repo for it in its.items())
        return {actor: until for actor, until in sorted(rests) if until > now}

    def reachable(self, start: ItemRef) -> list[ItemRef]:
        """Every item that `start` waits for, directly or not. In a cycle that includes itself."""
        found: dict[ItemRef, None] = {}
        frontier = [start]
        while frontier:
            item = self.get(frontier.pop())
            fresh = [ref for ref in item.record.waits_on if ref not in found] if item else []
            found |= dict.fromkeys(fresh)
            frontier += fresh
        return list(found)


def _unlink(links: defaultdict[ItemRef, set[ItemRef]], target: ItemRef, ref: ItemRef) -> None:
    links[target].discard(ref)
    if not links[target]:
        del links[target]


def _compact(model: Model, times: dict[object, datetime]) -> None:
    """Let equal parts be one object, since the index holds every item.

    pydantic gives each model a set of the fields that were given, a third of an item's size, and
    a dict for unknown fields, which is nearly always empty. An item's times often coincide.
    """
    names = _shared(frozenset(model.model_fields_set))
    object.__setattr__(model, "__pydantic_fields_set__", names)
    object.__setattr__(model, "__pydantic_extra__", model.model_extra or None)
    fields = model.__dict__
    for name, value in fields.items():
        if not value:
            continue
        if isinstance(value, datetime):
            fields[name] = times.setdefault((value, value.tzinfo, value.fold), value)
        elif isinstance(value, Model):
            _compact(value, times)


@lru_cache(maxsize=1024)
def _shared(names: frozenset[str]) -> set[str]:
    return set(names)
