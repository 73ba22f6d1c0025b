"""An installation's one entry for monitors' signals."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from bot.engine.controllers.signals.intake import Intake
from bot.engine.state.installation import Installation
from bot.engine.state.retry_after import RETRY_AFTER, retry_after
from bot.engine.state.signal_index import SignalIndex
from bot.github import GitHubError, Unclear
from bot.reading.repository import Repository
from bot.workqueue.queue import Later
from contracts.signals.model import Batch, Incoming, Receipt

PATIENCE = 10.0
"""Seconds for which a sender is kept waiting for its turn, or for a list that lags."""
POLL = 0.2


async def take_signals(installation: Installation | None, batch: Batch) -> Receipt:
    """Both ends are plain data, and nothing is raised, so a call can cross to another replica."""
    if installation is None:
        return _not_installed(batch)
    deadline = time.monotonic() + PATIENCE
    try:
        async with asyncio.timeout(PATIENCE):
            while not installation.discovered:
                await asyncio.sleep(POLL)
        if (repo := installation.repo_named(batch.repo)) is None or repo.archived:
            return _not_installed(batch)
        if not repo.has_issues:
            return Receipt(outcome="refused", reason=f"{repo.name} has its issues turned off.")
        return await _take(installation, repo, batch.signals, deadline)
    except TimeoutError:
        return later("The App is busy. Send it again.")
    except (GitHubError, Later) as error:
        return later(str(error), retry_after(error, installation.gateway.now()))


def later(reason: str, seconds: int = RETRY_AFTER) -> Receipt:
    return Receipt(outcome="later", reason=reason, retry_after=seconds)


def _not_installed(batch: Batch) -> Receipt:
    reason = f"The App is not installed on {batch.repo}, or it is archived."
    return Receipt(outcome="refused", reason=reason)


async def _take(
    installation: Installation, repo: Repository, signals: Sequence[Incoming], deadline: float
) -> Receipt:
    intake = Intake(installation, repo)
    async with _turn(installation.signal_indexes[repo.id], signals, deadline):
        while True:
            try:
                numbers = await intake.take(signals)
                break
            except (Later, Unclear) as error:
                is_down = isinstance(error, Unclear) and error.status == 503
                if is_down or time.monotonic() > deadline:
                    raise
                await asyncio.sleep(POLL)
    items = tuple(str(repo.ref(number)) if number else None for number in numbers)
    return Receipt(outcome="opened" if intake.opened else "taken", items=items)


@asynccontextmanager
async def _turn(
    index: SignalIndex, signals: Sequence[Incoming], deadline: float
) -> AsyncIterator[None]:
    """Only the wait is timed: a write that was cut short would leave its outcome unknown."""
    with index.expecting(signals):
        async with asyncio.timeout(max(deadline - time.monotonic(), POLL)):
            await index.lock.acquire()
        try:
            yield
        finally:
            index.lock.release()
