"""The engine's one entry for monitors' signals."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta

from bot.engine.app import Engine
from bot.engine.installation import Installation
from bot.engine.queue import Later
from bot.engine.repository import Repository
from bot.engine.signal_book import SignalBook
from bot.engine.signal_intake import Intake
from bot.github import GitHubError, Unclear
from contracts.base import InputError
from contracts.signals import Batch, Incoming, Receipt

PATIENCE = 10.0
"""Seconds for which a sender is kept waiting for its turn, or for a list that lags."""
POLL = 0.2
RETRY_AFTER = timedelta(seconds=10)


async def receive_signals(engine: Engine, batch: Batch) -> Receipt:
    """Both ends are plain data, and nothing is raised, so a call can cross to another replica."""
    deadline = time.monotonic() + PATIENCE
    try:
        site, repo = await _place(engine, batch.signals[0].repo, deadline)
        return await _take(site, repo, batch.signals, deadline)
    except InputError as error:
        return Receipt(outcome="refused", reason=str(error))
    except TimeoutError:
        return _later("The App is busy. Send it again.", RETRY_AFTER)
    except (GitHubError, Later) as error:
        until = getattr(error, "until", None)
        return _later(str(error), until - engine.github.clock.now() if until else RETRY_AFTER)


def _later(reason: str, wait: timedelta) -> Receipt:
    seconds = max(1, math.ceil(wait.total_seconds()))
    return Receipt(outcome="later", reason=reason, retry_after=seconds)


async def _place(engine: Engine, name: str, deadline: float) -> tuple[Installation, Repository]:
    async with asyncio.timeout(deadline - time.monotonic()):
        while True:
            for site in engine.installations.values():
                if repo := site.repo_named(name):
                    return site, _usable(repo)
            # An installation that is listed and not served here may be another replica's.
            known = {id for id, site in engine.installations.items() if site.discovered}
            if known >= engine.listed.keys():
                raise InputError(f"The App is not installed on {name}, or it is archived.")
            await asyncio.sleep(POLL)


def _usable(repo: Repository) -> Repository:
    if repo.archived or not repo.has_issues:
        raise InputError(f"{repo.name} is archived, or has its issues turned off.")
    return repo


async def _take(
    site: Installation, repo: Repository, signals: Sequence[Incoming], deadline: float
) -> Receipt:
    intake = Intake(site, repo)
    async with _turn(site.signal_books[repo.id], signals, deadline):
        while True:
            try:
                numbers = await intake.take(signals)
                break
            except (Later, Unclear):
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(POLL)
    items = tuple(str(repo.ref(number)) if number else None for number in numbers)
    return Receipt(outcome="opened" if intake.opened else "taken", items=items)


@asynccontextmanager
async def _turn(
    book: SignalBook, signals: Sequence[Incoming], deadline: float
) -> AsyncIterator[None]:
    """Only the wait is timed: a write that was cut short would leave its outcome unknown."""
    with book.expecting(signals):
        await asyncio.wait_for(book.lock.acquire(), max(deadline - time.monotonic(), POLL))
        try:
            yield
        finally:
            book.lock.release()
