"""The App: its installations, and the timers that drive them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from itertools import starmap
from typing import Any

import structlog

from bot.config.environment import SettingsError
from bot.config.settings import Settings
from bot.engine import dispatch
from bot.engine.controllers import answers, messages, relay, webhooks
from bot.engine.controllers.signals import receive as signals
from bot.engine.process.accounts import ADVICE, Accounts, account_of, not_served
from bot.engine.process.alarm import Alarm
from bot.engine.process.background import in_background
from bot.engine.process.outages import EVERYTHING, Outages, Trouble
from bot.engine.process.schedule import Schedule, sweep_soon
from bot.engine.process.waiting_to_start import wait_for_github
from bot.engine.state.hints import Hint, InstallationHint
from bot.engine.state.installation import Installation
from bot.engine.state.keys import DiscoverKey
from bot.engine.state.presence import SERVE, SWEEP, Presence
from bot.engine.state.sign_ins import SignIns
from bot.github import BadCredentials, GitHub, NotFound, Priority
from bot.github.nodes import AppIdentity, Node, instant
from bot.notify.phone import Phone
from bot.workqueue.queue import Setback, WorkQueue
from contracts.notifications.acts import Act, ActReceipt, Asking, Needed
from contracts.notifications.model import CodedReply, ReplyReceipt
from contracts.signals.model import Batch, Receipt

TICK = 0.25
MOST_WAITING = 50_000
"""Keys of one installation. Past this a webhook gets 503, and a sweep finds what it was about."""
SHUTDOWN_PATIENCE = 10.0
STARTING = "The App is waiting for GitHub."
SUSPENDED = "The installation is suspended. Unsuspend it in the account's settings on GitHub."
MOST_FAILURES = 3
LONGEST_WAIT = timedelta(minutes=2)
"""A single pass gives up on what fails this often, or is put off for longer."""

log = structlog.get_logger()


class Engine:
    role = SERVE
    _accounts: Accounts

    def __init__(self, settings: Settings, github: GitHub) -> None:
        self.settings, self.github = settings, github
        self.listed: dict[int, Node] = {}
        """The installations that GitHub lists as active, in accounts that are served."""
        self.suspended: dict[int, Node] = {}
        self.strangers: set[int] = set()
        self.installations: dict[int, Installation] = {}
        """Those that this process writes for."""
        self.phone = Phone.of(settings)
        self.sign_ins = SignIns(github.clock.timestamp)
        self.login = ""
        self.app_id = 0
        self.install_url = ""
        self.started = False
        """GitHub has answered, so the installations are known."""
        self.outages = Outages(github.clock)
        self._alarm = Alarm(self.phone)
        self._presence = Presence()
        self._was_ready = False
        self._listing: WorkQueue[str] = WorkQueue(lambda _: self._relist(), github.clock.now)

    @property
    def ready(self) -> bool:
        """Every installation has been swept once, or has failed to be and is being retried.

        It stays true, or each new installation would turn away the webhooks of all the others.
        """
        swept = (
            installation.swept or installation.queue.setbacks
            for installation in self.installations.values()
        )
        self._was_ready = self._was_ready or (self.started and all(swept))
        return self._was_ready

    @property
    def is_installed(self) -> bool:
        return bool(self.listed or self.suspended)

    @property
    def busy(self) -> bool:
        return any(queue.busy for queue in self._queues())

    def accept(self, hint: Hint, delivery: str | None = None) -> bool:
        """Before the start there is nothing to do, since the first sweep is still to come."""
        return self._follow(hint, delivery) if self.started else True

    def _follow(self, hint: Hint, delivery: str | None) -> bool:
        if hint.installation in self.strangers:
            return True
        installation = self.installations.get(hint.installation)
        if installation is None or isinstance(hint, InstallationHint):
            self.github.renew_token(hint.installation)
            self._listing.add("installations", Priority.COMMAND)
        elif len(installation.queue) >= MOST_WAITING:
            return False
        if installation:
            webhooks.follow(installation, hint, delivery)
        return True

    def installation_for(self, repo: str) -> int | None:
        """An account has one installation at most, whichever process serves it."""
        served = (
            id for id, installation in self.installations.items() if installation.repo_named(repo)
        )
        return next(served, None) or _installation_of(repo, self.listed)

    async def receive_signals(self, batch: Batch) -> Receipt:
        if not self.started or _installation_of(batch.repo, self.suspended):
            return signals.later(SUSPENDED if self.started else STARTING)
        installation = self.installations.get(self.installation_for(batch.repo) or 0)
        return await signals.take_signals(installation, batch)

    async def receive_reply(self, id: int, reply: CodedReply) -> ReplyReceipt:
        return await answers.take_reply(self.installations.get(id), reply)

    async def receive_act(self, act: Act) -> ActReceipt:
        id = self.installation_for(act.item.repo)
        if id is None and self.started and not _installation_of(act.item.repo, self.suspended):
            return ActReceipt(outcome="refused", reason=relay.NO_SUCH_ITEM)
        return await relay.take_act(self.installations.get(id or 0), act)

    async def receive_asking(self, id: int, asking: Asking) -> Needed:
        return await messages.what_needs(self.installations.get(id), asking)

    def receipt_with_no_installation(self, reply: CodedReply) -> ReplyReceipt:
        if self.started and not self.suspended:
            return answers.unknown(reply)
        return answers.later(reply, SUSPENDED if self.started else STARTING)

    @asynccontextmanager
    async def running(self, poll: bool = False) -> AsyncIterator[None]:
        """It waits for GitHub for as long as that takes. Raises `SecondWriter` to stand down."""
        async with in_background(self._watch_for_outages()):
            await wait_for_github(lambda: self._sign_in(self.role), self.outages)
            async with self._working(poll):
                self.started = True
                yield

    async def sweep_once(self, repo: str | None = None) -> list[str]:
        """A full pass, until nothing is left to write. Returns a line for all that failed."""
        await self._sign_in(SWEEP)
        try:
            await (self._serve_only(repo) if repo else self._relist())
            while True:
                await self.settle()
                self._presence.require_precedence()
                if not any(self._is_worth_waiting_for(it) for _, it in self.setbacks()):
                    return [f"{subject}: {it.error}" for subject, it in self.setbacks()]
                await asyncio.sleep(TICK)
        finally:
            await self._close()

    def sweep_soon(self) -> None:
        for installation in self.installations.values():
            sweep_soon(installation)

    def rediscover(self) -> None:
        self._listing.add("installations", Priority.WAKE)
        for installation in self.installations.values():
            sweep_soon(installation, rediscover=True)

    async def settle(self) -> None:
        """Wait until nothing runs and no timer is due."""
        while True:
            self._release_due()
            if not self.busy:
                return
            await asyncio.gather(*(queue.idle() for queue in self._queues()))

    def setbacks(self) -> list[tuple[str, Setback]]:
        return [
            (dispatch.subject_of(installation, key), setback)
            for installation in self.installations.values()
            for key, setback in installation.queue.setbacks.items()
        ]

    @asynccontextmanager
    async def _working(self, poll: bool) -> AsyncIterator[None]:
        await wait_for_github(self._relist, self.outages)
        try:
            async with in_background(self._run_timers(poll)):
                yield
        finally:
            await self._close()

    def _is_worth_waiting_for(self, setback: Setback) -> bool:
        soon = setback.retry_at - self.github.clock.now() <= LONGEST_WAIT
        return soon and setback.failures < MOST_FAILURES

    async def _sign_in(self, role: str) -> None:
        app = await self.github.as_app().get("/app")
        self.login, self.app_id = f"{app['slug'].lower()}[bot]", app["id"]
        self.install_url = f"{app['html_url']}/installations/new"
        self._accounts = Accounts(app, self.settings.accounts)
        self._presence = Presence(role, self.github.clock.now)

    async def _relist(self) -> None:
        found = {it["id"]: it async for it in self.github.as_app().pages("/app/installations")}
        ours = {id: it for id, it in found.items() if self._accounts.serves(it)}
        for id in found.keys() - ours.keys() - self.strangers:
            log.warning("not served", installation=id, reason=f"{not_served(found[id])} {ADVICE}")
        self.strangers = found.keys() - ours.keys()
        self.listed = {id: it for id, it in ours.items() if not it["suspended_at"]}
        for id in self.suspended.keys() & self.listed.keys():
            self.outages.end(id)
        self.suspended = {id: it for id, it in ours.items() if it["suspended_at"]}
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
        self._alarm.learn(self.installations[id])
        await self.installations.pop(id).queue.close(patience)
        self.github.forget(id)

    async def _serve_only(self, repo: str) -> None:
        route = "/repos/{owner}/{repo}/installation"
        try:
            listed = await self.github.as_app().get(route, repo=repo)
        except NotFound:
            raise NotFound(f"The App is not installed on {repo}", 404) from None
        if not self._accounts.serves(listed):
            raise SettingsError(f"{not_served(listed)} {ADVICE}")
        installation = self._serve(listed)
        installation.writes_only_in = (await installation.add_repo(repo)).id
        installation.queue.add(DiscoverKey(), Priority.WAKE)

    def _serve(self, listed: Node) -> Installation:
        id = listed["id"]
        app = AppIdentity(self.login, instant(listed["created_at"]), id=self.app_id)
        gateway = self.github.as_installation(id)
        gateway.before_write = self._presence.allow_write
        installation = self.installations[id] = Installation(
            id, gateway, app, self.settings, dispatch.run
        )
        installation.phone, installation.presence = self.phone, self._presence
        installation.permissions = listed["permissions"]
        return installation

    async def _run_timers(self, poll: bool) -> None:
        interval = self.settings.poll_interval if poll else self.settings.sweep_interval
        schedule = Schedule(interval, poll)
        while True:
            await asyncio.sleep(TICK)
            self._presence.require_precedence()
            self._release_due()
            if schedule.listing_is_due(self.is_installed):
                self._listing.add("installations", Priority.WAKE)
            for installation in self.installations.values():
                schedule.sweep_if_due(installation)

    async def _watch_for_outages(self) -> None:
        while True:
            await asyncio.sleep(TICK)
            self._judge_outages()
            await asyncio.gather(*starmap(self._tell_of, self.outages.current.items()))

    def _judge_outages(self) -> None:
        suspended = set(filter(self._answers_for, self.suspended))
        self.outages.keep_only({EVERYTHING, *suspended, *self.installations})
        for id in suspended:
            self.outages.failed(id, BadCredentials(SUSPENDED), for_good=True)
        for installation in self.installations.values():
            self.outages.follow_sweeps(installation)

    def _answers_for(self, id: int) -> bool:
        return True

    async def _tell_of(self, id: int, trouble: Trouble) -> None:
        if installation := self.installations.get(id):
            self._alarm.learn(installation)
        listed = self.listed.get(id) or self.suspended.get(id)
        account = account_of(listed) if listed else None
        await self._alarm.sound(id, account, trouble, self.github.clock.now())

    def _queues(self) -> list[WorkQueue[Any]]:
        return [
            self._listing,
            *(installation.queue for installation in self.installations.values()),
        ]

    def _release_due(self) -> None:
        for queue in self._queues():
            queue.release_due()

    async def _close(self) -> None:
        self._presence.leave()
        await asyncio.gather(*(queue.close(SHUTDOWN_PATIENCE) for queue in self._queues()))


def _installation_of(repo: str, installations: dict[int, Node]) -> int | None:
    owner = repo.partition("/")[0].lower()
    return next((id for id, it in installations.items() if account_of(it) == owner), None)
