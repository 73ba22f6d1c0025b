"""The App: starting and stopping, and the timers that drive its installations."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from itertools import starmap
from typing import Any

from bot.engine import dispatch
from bot.engine.process.accounts import account_of
from bot.engine.process.background import in_background
from bot.engine.process.host import SUSPENDED, Host
from bot.engine.process.outages import EVERYTHING, Trouble
from bot.engine.process.schedule import Schedule, sweep_soon
from bot.engine.process.waiting_to_start import wait_for_github
from bot.engine.state.presence import SERVE, SWEEP
from bot.github import BadCredentials, Priority
from bot.workqueue.queue import Setback, WorkQueue

TICK = 0.25
SHUTDOWN_PATIENCE = 10.0
MOST_FAILURES = 3
LONGEST_WAIT = timedelta(minutes=2)
"""A single pass gives up on what fails this often, or is put off for longer."""


class Engine(Host):
    role = SERVE
    _was_ready = False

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
    def busy(self) -> bool:
        return any(queue.busy for queue in self._queues())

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
