"""When a write may go out: one at a time, the urgent first and the rest in turns."""

import asyncio
import itertools
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import IntEnum


class Priority(IntEnum):
    """The kinds of work, most urgent first."""

    RETRACTION = 0
    """Taking back a check that passes."""
    CHECK = 1
    COMMAND = 2
    WAKE = 3
    SIGNAL = 4
    REPORT = 5
    BOARD = 6
    OUTSIDER = 7
    """All that is caused by accounts with no write access, unless the policy lists them."""

    @property
    def is_urgent(self) -> bool:
        return self <= Priority.COMMAND


class Pacer:
    """A lock that passes on `interval` seconds after it was used.

    Urgent waiters go first. The other kinds take turns, so a backlog of one cannot starve the rest.
    """

    def __init__(self, interval: float) -> None:
        self._interval = interval
        self._taken = False
        self._turns = itertools.count(1)
        self._last_turn = dict.fromkeys(Priority, 0)
        self._waiting: dict[Priority, deque[asyncio.Future[None]]] = {p: deque() for p in Priority}

    @asynccontextmanager
    async def turn(self, priority: Priority) -> AsyncIterator[None]:
        await self._acquire(priority)
        try:
            yield
        except BaseException:
            self._pass_on()  # Nothing is sent, so the next write need not keep its distance.
            raise
        asyncio.get_running_loop().call_later(self._interval, self._pass_on)

    async def _acquire(self, priority: Priority) -> None:
        if not self._taken:
            self._taken = True
            return
        called = asyncio.get_running_loop().create_future()
        self._waiting[priority].append(called)
        try:
            await called
        except asyncio.CancelledError:
            if not called.cancelled():
                self._pass_on()
            raise

    def _pass_on(self) -> None:
        while kinds := [kind for kind in Priority if self._waiting[kind]]:
            kind = kinds[0] if kinds[0].is_urgent else min(kinds, key=self._last_turn.__getitem__)
            if not (called := self._waiting[kind].popleft()).cancelled():
                self._last_turn[kind] = next(self._turns)
                called.set_result(None)
                return
        self._taken = False
