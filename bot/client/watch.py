"""An actor's agenda, whenever it may have changed. `wakeline run` and `open-work watch` idle here.

Only what a probe names is read again. A deadline is judged on what has been read.
"""

import asyncio
from collections import ChainMap
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Self

from bot.client import quota
from bot.client.agenda import GITHUB, Agenda
from bot.client.client import Client
from bot.client.connection import personal_cache
from bot.client.listing import Lister
from bot.client.probe import Changes, Probes
from bot.client.sources import Sources
from bot.config.settings import Settings
from bot.github import BadCredentials, GitHub, GitHubError, Unavailable
from contracts.core.refs import ItemRef
from contracts.openwork.model import Unreachable

PROBE_EVERY = 5.0
"""Seconds, unless `WAKELINE_POLL_INTERVAL` is set."""
MOST_SLOWED = 12
"""How many times longer the wait between probes can grow in an outage."""
IN_FULL_EVERY = timedelta(hours=1)
"""For what no probe shows: roles, teams, a first policy, Linear and other repositories."""
FIRST_RETRY, LAST_RETRY = timedelta(seconds=10), timedelta(minutes=2)


class Watch:
    """`new_lister` must give a lister with a new client, since a client reads each thing once."""

    def __init__(
        self,
        github: GitHub,
        settings: Settings,
        repos: Sequence[str],
        new_lister: Callable[[], Lister],
    ) -> None:
        self._gateway, self._repos, self._new_lister = github.as_person(), repos, new_lister
        is_set = "poll_interval" in settings.model_fields_set
        self._interval = settings.poll_interval if is_set else PROBE_EVERY
        self._lag = settings.list_lag
        self._probes = Probes(self._gateway)
        self._again: set[tuple[datetime, ItemRef | None]] = set()
        """When to read an item again, or with None, only to yield."""
        self._asked, self._reading = asyncio.Event(), asyncio.Lock()
        self._retry = FIRST_RETRY
        self._lister: Lister
        self._deadline: datetime | None = None
        self._in_full_at = self._gateway.now()

    @classmethod
    def of_repos(
        cls, github: GitHub, settings: Settings, actor: str | None, repos: Sequence[str]
    ) -> Self:
        """Exactly these repositories, and no outside items."""

        def new_lister() -> Lister:
            client = Client(personal_cache(settings, github), actor)
            return Lister(Sources(client, None, repos, narrow=True))

        return cls(github, settings, repos, new_lister)

    async def __aiter__(self) -> AsyncIterator[Agenda]:
        """In an outage the last agenda comes once more, as stale. A bad name or token raises."""
        with suppress(Unavailable):
            for name in self._repos:
                await self._gateway.get("/repos/{owner}/{repo}", repo=name)
        yield (agenda := await self.read())
        failures = 0
        while True:
            asked = await self._rest(self._interval * min(2**failures, MOST_SLOWED))
            try:
                fresh, failures = await self._next(anyway=asked or failures > 0), 0
            except BadCredentials:
                raise
            except GitHubError as error:
                outage = (Unreachable(source=GITHUB, why=str(error)),)
                fresh = None if failures else replace(agenda, unreachable=outage)
                failures += 1
            if fresh:
                yield (agenda := fresh)

    def look_again(self, *refs: ItemRef, after: float = 0) -> None:
        """Yield an agenda in `after` seconds, with these items read again."""
        self._plan(refs or [None], after)
        if after <= 0:
            self._asked.set()

    async def read(self) -> Agenda:
        """Everything, now."""
        async with self._reading:
            lister, started = self._new_lister(), self._gateway.mark()
            agenda = await lister.read()
            self._lister, self._in_full_at = lister, agenda.at + IN_FULL_EVERY
            # With nothing read, the probes at least tell when GitHub is back.
            names = [repo.name for repo in lister.repos] or self._repos
            policies = dict(ChainMap(*(repo.policy_blobs for repo in lister.repos)))
            self._probes.follow(names, policies, started.at - timedelta(seconds=self._lag + 1))
            self._retry = min(2 * self._retry, IN_FULL_EVERY) if agenda.unreachable else FIRST_RETRY
            return self._noted(agenda)

    async def reread(self, *refs: ItemRef) -> Agenda:
        """These items, now, and the rest as last read."""
        async with self._reading:
            return self._noted(await self._lister.reread(refs))

    async def _next(self, *, anyway: bool) -> Agenda | None:
        await self._probes.look()
        now, seen, self._probes.seen = self._gateway.now(), self._probes.seen, Changes()
        planned = {ref for at, ref in self._again if at <= now}
        self._again = {(at, ref) for at, ref in self._again if at > now}
        if self._lag:
            self._plan(seen.items, self._lag)  # What is read now may trail what a probe saw.
        if is_time := now >= self._in_full_at:
            self._probes.try_the_refused_again()
        if is_time or seen.everything:
            return await self.read()
        if anyway or seen.items or planned or (self._deadline and self._deadline <= now):
            return await self.reread(*filter(None, seen.items | planned))
        return None

    def _noted(self, agenda: Agenda) -> Agenda:
        self._deadline = agenda.next_deadline
        self._plan((ref for ref, it in agenda.snapshots.items() if it.timeline.lagging), self._lag)
        if agenda.unreachable:
            wait = min(self._retry, LAST_RETRY) if agenda.is_stale else self._retry
            self._in_full_at = min(self._in_full_at, agenda.at + wait)
        return agenda

    def _plan(self, refs: Iterable[ItemRef | None], seconds: float) -> None:
        at = self._gateway.now() + timedelta(seconds=seconds)
        self._again |= {(at, ref) for ref in refs}

    async def _rest(self, least: float) -> bool:
        """Whether `look_again` cut it short."""
        seconds = quota.rest(self._gateway.limits.values(), self._gateway.now())
        with suppress(TimeoutError):
            # Not `wait_for`, which before Python 3.12 can swallow a cancel, and so a SIGTERM.
            async with asyncio.timeout(max(seconds, least)):
                await self._asked.wait()
        asked = self._asked.is_set()
        self._asked.clear()
        return asked
