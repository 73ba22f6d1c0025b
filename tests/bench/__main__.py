"""`make bench`, or `make bench ARGS="webhooks items"`."""

import argparse
import asyncio
import gc
import time

from bot.config.logs import configure_logging
from bot.config.settings import Settings
from tests.bench import (
    commands,
    flood,
    inbox,
    kills,
    latency,
    quota,
    replay,
    runners,
    scale,
    takeover,
    webhooks,
    week,
)
from tests.bench.table import HEADER, hardware, median_row

MEASURES = {
    "webhooks": webhooks.measure,
    "latency": latency.measure,
    "flood": flood.measure,
    "requests": quota.measure,
    "items": scale.items,
    "repositories": scale.repositories,
    "inbox": inbox.measure,
    "help": commands.help,
    "stop-hook": commands.stop_hook,
    "demo": commands.demo,
    "replay": replay.measure,
    "takeover": takeover.measure,
    "wake": runners.wake,
    "idle": runners.idle,
    "races": runners.races,
    "writes": runners.writes,
    "kills": kills.measure,
    "week": week.measure,
}


def arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"Default: all of {', '.join(MEASURES)}.")
    parser.add_argument("--runs", type=int, default=1, choices=[1, 3, 5], help="Show the median.")
    given = parser.parse_args()
    if unknown := [name for name in given.names if name not in MEASURES]:
        parser.error(f"There is no measure {unknown[0]!r}. There are {', '.join(MEASURES)}.")
    return given


def rows_of(name):
    gc.collect()  # One measure's sandbox must not be cleared away in the next one's time.
    return asyncio.run(MEASURES[name]())


def main():
    given, machine, start = arguments(), hardware(), time.monotonic()
    configure_logging(Settings.of({"WAKELINE_LOG_LEVEL": "warning"}))
    print(HEADER, flush=True)
    for name in given.names or MEASURES:
        for rows in zip(*(rows_of(name) for _ in range(given.runs)), strict=True):
            print(median_row(rows), flush=True)
    print(f"\n{machine} The run took {time.monotonic() - start:.0f} s.")


main()
