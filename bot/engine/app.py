"""The App: its installations, and the clockwork that drives them."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

import structlog

from bot.engine import dispatch
from bot.engine.answers import take_reply
from bot.engine.background import in_background
from bot.engine.hints import Hint, InstallationHint
from bot.engine.installation import Installation
from bot.engine.keys import DiscoverKey, SweepKey
from bot.engine.queue import Setback, WorkQueue
from bot.engine.signals import take_signals
from bot.github import Deferred, GitHub, NotFound, Priority
from bot.github.nodes import AppIdentity, Node, instant
from bot.notify.phone import Phone
from bot.settings import Settings
from contracts.notifications import CodedReply, ReplyReceipt
from contracts.signals import Batch, Receipt

TICK = 0.25
MOST_WAITING = 50_000
"""Keys of one installation. Past this a webhook gets 503, and a sweep finds what it was about."""
SWEEPS_PER_DISCOVERY = 6
REQUESTS_PER_HOUR_FOR_POLLS = 1800
SHUTDOWN_PATIENCE = 10.0
MOST_FAILURES = 3
LONGEST_WAIT = timedelta(minutes=2)
"""A single pass gives up on what fails this often, or is put off for longer."""

log = structlog.get_logger()


class Engine:
    def __init__(self, settings: Settings, github: GitHub) -> None:
        self.settings, self.github = settings, github
        self.listed: dict[int, Node] = {}
        """The installations that GitHub lists as active."""
        self.installations: dict[int, Installation] = {}
        """Those that this process writes for."""
        self.phone = Phone.of(settings)
        self.login = ""
        self.app_id = 0
        self._was_ready = False
        self._listing: WorkQueue[str] = WorkQueue(lambda _: self._relist(), github.clock.now)

    @property
    def ready(self) -> bool:
        """Every installation has been swept once, or has failed to be and is being retried.

        It stays true, or each new installation would turn away the webhooks of all the others.
        """
        swept = (site.swept or site.queue.setbacks for site in self.installations.values())
        self._was_ready = self._was_ready or (bool(self.login) and all(swept))
        return self._was_ready

    @property
    def busy(self) -> bool:
        return any(queue.busy for queue in self._queues())

    def accept(self, hint: Hint, delivery: str | None = None) -> bool:
        site = self.installations.get(hint.installation)
        if site is None or isinstance(hint, InstallationHint):
            self.github.renew_token(hint.installation)
            self._listing.add("installations", Priority.COMMAND)
        elif len(site.queue) >= MOST_WAITING:
            return False
        if site:
            dispatch.follow(site, hint, delivery)
        return True

    def installation_for(self, repo: str) -> int | None:
        """An account has one installation at most, whichever process serves it."""
        served = (id for id, site in self.installations.items() if site.repo_named(repo))
        owner = repo.partition("/")[0].lower()
        logins = ((id, it["account"].get("login", "")) for id, it in self.listed.items())
        return next(served, None) or next((id for id, it in logins if it.lower() == owner), None)

    async def receive_signals(self, batch: Batch) -> Receipt:
        site = self.installations.get(self.installation_for(batch.repo) or 0)
        return await take_signals(site, batch)

    async def receive_reply(self, id: int, reply: CodedReply) -> ReplyReceipt:
        return await take_reply(self.installations.get(id), reply)

    @asynccontextmanager
    async def running(self, poll: bool = False) -> AsyncIterator[None]:
        await self._outwait_limits(self._sign_in)
        async with self._working(poll):
            yield

    async def sweep_once(self, repo: str | None = None) -> list[str]:
        """A full pass, until nothing is left to write. Returns a line for all that failed."""
        await self._sign_in()
        try:
            if repo:
                await self._serve_only(repo)
            else:
                await self._relist()
            await self.settle()
            while any(self._is_worth_waiting_for(setback) for _, setback in self.setbacks()):
                await asyncio.sleep(TICK)
                await self.settle()
            return [f"{subject}: {setback.error}" for subject, setback in self.setbacks()]
        finally:
            await self._close()

    def sweep_soon(self) -> None:
        for site in self.installations.values():
            site.queue.add(SweepKey() if site.discovered else DiscoverKey(), Priority.WAKE)

    def rediscover(self) -> None:
        self._listing.add("installations", Priority.WAKE)
        for site in self.installations.values():
            site.queue.add(DiscoverKey(), Priority.WAKE)

    async def settle(self) -> None:
        """Wait until nothing runs and no timer is due."""
        while True:
            self._release_due()
            if not self.busy:
                return
            await asyncio.gather(*(queue.idle() for queue in self._queues()))

    def setbacks(self) -> list[tuple[str, Setback]]:
        return [
            (dispatch.subject_of(site, key), setback)
            for site in self.installations.values()
            for key, setback in site.queue.setbacks.items()
        ]

    @asynccontextmanager
    async def _working(self, poll: bool) -> AsyncIterator[None]:
        await self._outwait_limits(self._relist)
        try:
            async with in_background(self._keep_time(poll)):
                yield
        finally:
            await self._close()

    async def _outwait_limits(self, attempt: Callable[[], Awaitable[None]]) -> None:
        """A process that exited would be restarted, and would ask GitHub again at once."""
        while True:
            try:
                return await attempt()
            except Deferred as limit:
                log.warning("waiting to start", reason=str(limit))
                while self.github.clock.now() < limit.until:
                    await asyncio.sleep(TICK)

    def _is_worth_waiting_for(self, setback: Setback) -> bool:
        soon = setback.retry_at - self.github.clock.now() <= LONGEST_WAIT
        return soon and setback.failures < MOST_FAILURES

    async def _sign_in(self) -> None:
        app = await self.github.as_app().get("/app")
        self.login, self.app_id = f"{app['slug'].lower()}[bot]", app["id"]

    async def _relist(self) -> None:
        pages = self.github.as_app().pages("/app/installations")
        self.listed = {listed["id"]: listed async for listed in pages if not listed["suspended_at"]}
        for id in self.installations.keys() & self.listed.keys():
            self.installations[id].permissions = self.listed[id]["permissions"]
        await self._follow_listing()

    async def _follow_listing(self) -> None:
        for id in self.installations.keys() - self.listed.keys():
            log.info("installation removed or suspended", installation=id)
            await self._stop_serving(id)
        for id in self.listed.keys() - self.installations.keys():
            self._serve(self.listed[id]).queue.add(DiscoverKey(), Priority.WAKE)

    async def _stop_serving(self, id: int, patience: float = 0) -> None:
        await self.installations.pop(id).queue.close(patience)
        self.github.forget(id)

    async def _serve_only(self, repo: str) -> None:
        route = "/repos/{owner}/{repo}/installation"
        try:
            listed = await self.github.as_app().get(route, repo=repo)
        except NotFound:
            raise NotFound(f"The App is not installed on {repo}", 404) from None
        site = self._serve(listed)
        site.writes_only_in = (await site.watch(repo)).id
        site.queue.add(DiscoverKey(), Priority.WAKE)

    def _serve(self, listed: Node) -> Installation:
        id = listed["id"]
        app = AppIdentity(self.login, instant(listed["created_at"]), id=self.app_id)
        gateway = self.github.as_installation(id)
        self.installations[id] = Installation(id, gateway, app, self.settings, dispatch.run)
        self.installations[id].phone = self.phone
        self.installations[id].permissions = listed["permissions"]
        return self.installations[id]

    async def _keep_time(self, poll: bool) -> None:
        sweeps, swept_at = 0, time.monotonic()
        while True:
            await asyncio.sleep(TICK)
            self._release_due()
            interval = self._sweep_interval(poll)
            self._catch_up(interval)
            if time.monotonic() - swept_at >= interval:
                sweeps, swept_at = sweeps + 1, time.monotonic()
                if sweeps % SWEEPS_PER_DISCOVERY:
                    self.sweep_soon()
                else:
                    self.rediscover()

    def _catch_up(self, interval: float) -> None:
        """GitHub's clock runs on while this machine sleeps, and webhooks are lost meanwhile."""
        missed = self.github.clock.now() - timedelta(seconds=2 * interval + 1)
        for site in self.installations.values():
            if site.swept and not site.sweeping.locked() and site.sweep_ended_at < missed:
                site.queue.add(SweepKey(), Priority.WAKE)

    def _sweep_interval(self, poll: bool) -> float:
        """An idle sweep costs a request for each repository, so many of them are polled slower."""
        most = max((len(site.repos) for site in self.installations.values()), default=0)
        wanted = self.settings.poll_interval if poll else self.settings.sweep_interval
        return max(wanted, most * 3600 / REQUESTS_PER_HOUR_FOR_POLLS if most > 5 else 0)

    def _queues(self) -> list[WorkQueue[Any]]:
        return [self._listing, *(site.queue for site in self.installations.values())]

    def _release_due(self) -> None:
        for queue in self._queues():
            queue.release_due()

    async def _close(self) -> None:
        await asyncio.gather(*(queue.close(SHUTDOWN_PATIENCE) for queue in self._queues()))
