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
from tests.bench.table import HEADER, hardware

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


def chosen():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"Default: all of {', '.join(MEASURES)}.")
    names = parser.parse_args().names
    if unknown := [name for name in names if name not in MEASURES]:
        parser.error(f"There is no measure {unknown[0]!r}. There are {', '.join(MEASURES)}.")
    return [MEASURES[name] for name in names or MEASURES]


def main():
    measures, machine, start = chosen(), hardware(), time.monotonic()
    configure_logging(Settings.of({"WAKELINE_LOG_LEVEL": "warning"}))
    print(HEADER, flush=True)
    for measure in measures:
        for row in asyncio.run(measure()):
            print(row, flush=True)
        gc.collect()  # One measure's sandbox must not be cleared away in the next one's time.
    print(f"\n{machine} The run took {time.monotonic() - start:.0f} s.")


main()
