"""Finding where a disposition goes, and trying it on the App's rules before it is posted."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.client import outside
from bot.client.client import Client, RepoAccess, primary
from bot.client.linear import Linear, LinearError
from bot.client.poster import Poster, require_readable
from bot.client.repo_items import RepoItems
from bot.client.trackers import Trackers
from bot.github import NotFound
from bot.reading.facts import SOURCES, Asked
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.openwork.model import Outside
from contracts.record import Record, Subject
from contracts.snapshot import Snapshot
from contracts.workflow import facts
from contracts.workflow.commands import CommandLine
from handlers.agenda.identity import as_event
from handlers.core.context import Context
from handlers.fold.commands import run_command
from handlers.fold.rulebook import RULEBOOK
from handlers.openwork.trackers import without_private_text
from handlers.views.plain_text import readable

NO_HOME = "It is outside the App's repositories. Set `home` in the policy, to hold its tracker."
_EMPTY = (facts.LABELS, facts.ASSIGNEES, facts.BLOCKERS, facts.LINKED_PULLS)


@dataclass(frozen=True)
class Disposition:
    """`item` is a Linear identifier if it is no `ItemRef`."""

    item: ItemRef | str
    line: CommandLine


@dataclass
class Plan:
    """Where a line will go. With no `number`, on a tracker that is yet to be opened."""

    item: ItemRef | str
    line: CommandLine
    access: RepoAccess
    number: int | None
    source: Outside | None = None
    withheld: bool = False
    reopens: bool = False
    """Its tracker was closed while the source stayed open."""


class Planner:
    def __init__(self, client: Client, linear: Linear, repos: Sequence[str]) -> None:
        self._client, self._linear, self._repos = client, linear, repos
        self._cache = client.cache
        self._cache.loaded = True  # Cycles of waits are left for the App to refuse.
        self._repo_items: dict[str, asyncio.Task[RepoItems]] = {}
        self._trackers: asyncio.Task[dict[str, list[int]]] | None = None

    async def plan(self, disposition: Disposition) -> Plan | str:
        """A text says why it is refused."""
        try:
            plan = await self._direct(disposition) or await self._by_tracker(disposition)
            await self._dry_run(plan)
        except (InputError, NotFound) as refusal:
            return readable(str(refusal))
        return plan

    async def open_trackers(self, plans: Sequence[Plan], list_lag: float) -> None:
        new = {it.source.id: it.source for it in plans if it.source and not it.number}
        if new:
            home = await self._home()
            assert home is not None
            numbers = await Trackers(self._client, home).open_once(list(new.values()), list_lag)
            for plan in plans:
                plan.number = plan.number or (numbers[plan.source.id] if plan.source else None)
        for plan in plans:
            if plan.reopens and plan.number:
                await Trackers(self._client, plan.access).reopen(plan.number)

    async def _home(self, *also: RepoAccess) -> RepoAccess | None:
        named = [*await asyncio.gather(*map(self._client.access, self._repos)), *also]
        name = primary(named).repo.policy.home if named else None
        return await self._client.access(name) if name else None

    async def _direct(self, disposition: Disposition) -> Plan | None:
        if not isinstance(ref := disposition.item, ItemRef):
            return None
        access = await self._client.access(ref.repo)
        plan = Plan(ref, disposition.line, access, ref.number)
        if (await self._read(access, ref.number)).stored.id or access.repo.own_policy_sha:
            return plan
        home = await self._home(access)
        if (home.repo is access.repo) if home else access.writable:
            return plan
        if ref.repo not in self._repo_items:
            self._repo_items[ref.repo] = asyncio.create_task(self._items_of(access))
        return plan if (await self._repo_items[ref.repo]).has_app else None

    async def _items_of(self, access: RepoAccess) -> RepoItems:
        repo_items = RepoItems(self._client, access)
        await repo_items.sample()
        return repo_items

    async def _by_tracker(self, disposition: Disposition) -> Plan:
        item = disposition.item
        own = [await self._client.access(item.repo)] if isinstance(item, ItemRef) else []
        if (home := await self._home(*own)) is None:
            raise InputError(NO_HOME)
        if not home.writable:
            raise InputError(f"Its tracker would be in {home.repo.name}, where you cannot write.")
        source, trackers = await self._source(item), Trackers(self._client, home)
        if not source.open:
            raise InputError("It is closed already.")
        line = disposition.line
        if line.name == "not-mine" and line.text and home.me.is_operator:
            # An operator has nobody to hand it to.
            line = line.evolve(name="close", text=f"Not mine: {line.text}")
        self._trackers = self._trackers or asyncio.create_task(trackers.listed())
        number = next(iter((await self._trackers).get(source.id, ())), None)
        plan = Plan(item, line, home, number, source, withheld=trackers.hides(source))
        if plan.withheld:
            await self._dry_run(plan)
            now, zone = self._cache.gateway.now(), home.repo.policy.zone_of(home.me.actor.name)
            plan.line = without_private_text(line, home.repo.name, zone, now)
        return plan

    async def _source(self, item: ItemRef | str) -> Outside:
        if isinstance(item, ItemRef):
            snapshot = await self._read(await self._client.access(item.repo), item.number)
            [source] = await outside.sources(self._client.batch, [snapshot.id])
            return source
        if not self._linear.configured:
            raise InputError("That names a Linear issue. Set LINEAR_API_KEY.")
        try:
            return await self._linear.named(item)
        except LinearError as error:
            raise InputError(str(error)) from None

    async def _read(self, access: RepoAccess, number: int) -> Snapshot:
        if (snapshot := await self._cache.read(access.repo, number)) is None:
            raise InputError(f"There is no {access.repo.ref(number)}.")
        require_readable(snapshot)
        return snapshot

    async def _dry_run(self, plan: Plan) -> None:
        repo, now = plan.access.repo, self._cache.gateway.now()
        if plan.number is None:
            subject = Subject(ref=repo.ref(0), created_at=now)
            known: dict[str, Any] = {fact.question(): () for fact in _EMPTY}
            snapshot, record = Snapshot("", subject, "", "", now, facts=known), Record()
        else:
            snapshot = await self._read(plan.access, plan.number)
            record = (await RepoItems(self._client, plan.access).bring_up_to_date(snapshot)).record
            poster = Poster(self._cache, repo, snapshot.subject.ref, 0)
            is_retry = record.terminal and await poster.left_over(plan.line)
            plan.reopens = bool(plan.source and record.terminal and not is_retry)
            if is_retry:
                return  # It was this very command that ended it.
            record = Record() if plan.reopens else record
        event, known = as_event(plan.line, await self._client.viewer(), now), dict(snapshot.facts)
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
