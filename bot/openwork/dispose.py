"""Giving dispositions. All are tried on the App's rules first, and none is posted if one fails."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.cli.posting.poster import Poster, require_readable
from bot.cli.terminal import readable
from bot.github import NotFound
from bot.openwork import outside
from bot.openwork.candidates import Shelf
from bot.openwork.linear import Linear, LinearError
from bot.openwork.repositories import Place, Places, chief
from bot.openwork.trackers import Trackers
from bot.reading.facts import SOURCES, Asked
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.openwork.model import Outside
from contracts.record import Record, Subject
from contracts.snapshot import Snapshot
from contracts.workflow import facts
from contracts.workflow.actors import OPERATOR
from contracts.workflow.commands import CommandLine
from handlers.core.context import Context
from handlers.fold.commands import run_command
from handlers.fold.rulebook import RULEBOOK
from handlers.openwork.trackers import without_private_text
from handlers.openwork.viewpoint import as_event

NO_HOME = "It is outside the App's repositories. Set `home` in the policy, to hold its tracker."
_EMPTY = (facts.LABELS, facts.ASSIGNEES, facts.BLOCKERS, facts.LINKED_PULLS)


@dataclass(frozen=True)
class Order:
    """`item` is a Linear identifier if it is no `ItemRef`."""

    item: ItemRef | str
    line: CommandLine


@dataclass
class Plan:
    """Where a line will go. With no `number`, on a tracker that is yet to be opened."""

    item: ItemRef | str
    line: CommandLine
    place: Place
    number: int | None
    source: Outside | None = None
    withheld: bool = False
    reopens: bool = False
    """Its tracker was closed while the source stayed open."""


class Disposer:
    def __init__(self, places: Places, linear: Linear, repos: Sequence[str]) -> None:
        self._places, self._linear, self._repos = places, linear, repos
        self._cache = places.cache
        self._cache.loaded = True  # Cycles of waits are left for the App to refuse.
        self._shelves: dict[str, asyncio.Task[Shelf]] = {}
        self._trackers: asyncio.Task[dict[str, list[int]]] | None = None

    async def plan(self, order: Order) -> Plan | str:
        """A text says why the order is refused."""
        try:
            plan = await self._direct(order) or await self._by_tracker(order)
            await self._rehearse(plan)
        except (InputError, NotFound) as refusal:
            return readable(str(refusal))
        return plan

    async def open_trackers(self, plans: Sequence[Plan], list_lag: float) -> None:
        if new := {
            plan.source.id: plan.source for plan in plans if plan.source and not plan.number
        }:
            home = await self._home()
            assert home is not None
            numbers = await Trackers(self._places, home).open_once(list(new.values()), list_lag)
            for plan in plans:
                plan.number = plan.number or (numbers[plan.source.id] if plan.source else None)
        for plan in plans:
            if plan.reopens and plan.number:
                await Trackers(self._places, plan.place).reopen(plan.number)

    async def _home(self, *also: Place) -> Place | None:
        places = [*await asyncio.gather(*map(self._places.named, self._repos)), *also]
        name = chief(places).repo.policy.home if places else None
        return await self._places.named(name) if name else None

    async def _direct(self, order: Order) -> Plan | None:
        if not isinstance(ref := order.item, ItemRef):
            return None
        place = await self._places.named(ref.repo)
        plan = Plan(ref, order.line, place, ref.number)
        if (await self._read(place, ref.number)).stored.id or place.repo.own_policy_sha:
            return plan
        home = await self._home(place)
        if (home.repo is place.repo) if home else place.writable:
            return plan
        if ref.repo not in self._shelves:
            self._shelves[ref.repo] = asyncio.create_task(self._shelf(place))
        return plan if (await self._shelves[ref.repo]).has_app else None

    async def _shelf(self, place: Place) -> Shelf:
        shelf = Shelf(self._places, place)
        await shelf.sample()
        return shelf

    async def _by_tracker(self, order: Order) -> Plan:
        own = [await self._places.named(order.item.repo)] if isinstance(order.item, ItemRef) else []
        if (home := await self._home(*own)) is None:
            raise InputError(NO_HOME)
        if not home.writable:
            raise InputError(f"Its tracker would be in {home.repo.name}, where you cannot write.")
        source, trackers = await self._source(order.item), Trackers(self._places, home)
        if not source.open:
            raise InputError("It is closed already.")
        line = order.line
        if line.name == "not-mine" and line.text and home.me.acts_for(OPERATOR):
            # An operator has nobody to hand it to.
            line = line.evolve(name="close", text=f"Not mine: {line.text}")
        self._trackers = self._trackers or asyncio.create_task(trackers.listed())
        number = next(iter((await self._trackers).get(source.id, ())), None)
        plan = Plan(order.item, line, home, number, source, withheld=trackers.hides(source))
        if plan.withheld:
            await self._rehearse(plan)
            now = self._cache.gateway.now()
            plan.line = without_private_text(line, home.repo.name, home.repo.policy, now)
        return plan

    async def _source(self, item: ItemRef | str) -> Outside:
        if isinstance(item, ItemRef):
            snapshot = await self._read(await self._places.named(item.repo), item.number)
            [source] = await outside.sources(self._places.batch, [snapshot.id])
            return source
        if not self._linear.configured:
            raise InputError("That names a Linear issue. Set LINEAR_API_KEY.")
        try:
            return await self._linear.named(item)
        except LinearError as error:
            raise InputError(str(error)) from None

    async def _read(self, place: Place, number: int) -> Snapshot:
        if (snapshot := await self._cache.read(place.repo, number)) is None:
            raise InputError(f"There is no {place.repo.ref(number)}.")
        require_readable(snapshot)
        return snapshot

    async def _rehearse(self, plan: Plan) -> None:
        repo, now = plan.place.repo, self._cache.gateway.now()
        if plan.number is None:
            subject = Subject(ref=repo.ref(0), created_at=now)
            known: dict[str, Any] = {fact.question(): () for fact in _EMPTY}
            snapshot, record = Snapshot("", subject, "", "", now, facts=known), Record()
        else:
            snapshot = await self._read(plan.place, plan.number)
            record = (await Shelf(self._places, plan.place).case(snapshot)).summary.record
            poster = Poster(self._cache, repo, snapshot.subject.ref, 0)
            is_retry = record.terminal and await poster.left_over(plan.line)
            plan.reopens = bool(plan.source and record.terminal and not is_retry)
            if is_retry:
                return  # It was this very command that ended it.
            record = Record() if plan.reopens else record
        event, known = as_event(plan.line, await self._places.viewer(), now), dict(snapshot.facts)
        while True:
            try:
                ctx = Context(snapshot.subject, repo.policy, now, known, "watching")
                outcome = run_command(record, event, ctx, RULEBOOK)
                break
            except facts.MissingFact as missing:
                asked = Asked(self._cache, repo, snapshot, None)
                known[missing.question] = await SOURCES[missing.name].fetch(asked, missing.about)
        if outcome is None:
            raise InputError(f"{event.account} has no authority on {repo.name}.")
        if outcome.refused:
            raise InputError(outcome.reason)
