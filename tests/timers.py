"""Moving GitHub's clock from one of the App's timers to the next, so that none fires late."""

from datetime import datetime, timedelta
from email.utils import format_datetime

SECOND = timedelta(seconds=1)


async def time_on(world):
    return datetime.fromisoformat((await world.control("clock", advance=0))["now"])


async def moments_until(world, end):
    """Yields each time at which the App has just done what was due."""
    await world.settle()
    while (now := await time_on(world)) < end:
        step = max(min([end, *_timers(world)]) - now, SECOND)
        moved = await world.control("clock", advance=step.total_seconds())
        now, clock = datetime.fromisoformat(moved["now"]), world.engine.github.clock
        clock.observe(format_datetime(now), clock.monotonic())
        await world.settle()
        yield now


def _timers(world):
    for installation in world.engine.installations.values():
        yield from installation.queue._timers._due.values()
