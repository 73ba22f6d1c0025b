"""`python -m tests.soak [--actions N] [--seed N]`. It exits 1 if anything went wrong."""

import argparse
import asyncio
import json
import random
import shutil
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from statistics import median

from tests.soak.run import Soak
from tests.world import World

MOST_GROWTH = 1.1
"""Of the last process's memory, from the second fifth of its life to the last."""


async def main(actions, seed):
    home, began = Path(tempfile.mkdtemp(prefix="wakeline-soak-")), time.monotonic()
    print(f"Seed {seed}. If it fails, {home} keeps the App's log and GitHub's state.", flush=True)
    async with World.set() as github:
        soak = Soak(github, home, seed, sweep_interval=3)
        started_at = soak.users.now()
        await soak.run(actions, progress_of(soak.tally, actions, began))
    early, late = (fifth_of(soak.tally.megabytes, n) for n in (1, 4))
    if late[1] > early[1] * MOST_GROWTH:
        soak.problems.append("memory: it grew by more than a tenth")
    days = (soak.state.now - started_at).total_seconds() / 86400
    for name, value in {
        "seed": seed,
        "actions": f"{soak.tally.done:,}: {listed(soak.tally.actions)}",
        "audited": audited(soak),
        "requests": f"{soak.tally.answers.total():,}, by status: {listed(soak.tally.answers)}",
        "faults": f"{soak.tally.kills} kills, {soak.tally.strikes} rate limits and expired tokens",
        "time": f"{time.monotonic() - began:.0f} s, and {days:.1f} days by GitHub's clock",
        "memory": ", ".join(f"{mb:.1f} MB at action {at:,.0f}" for at, mb in (early, late)),
        "problems": "\n          ".join(soak.problems) or "none",
    }.items():
        print(f"{name:10}{value}")
    if soak.problems:
        (home / "github.json").write_text(json.dumps(asdict(soak.state), default=str))
    else:
        shutil.rmtree(home)
    return bool(soak.problems)


def progress_of(tally, actions, began):
    marks = list(range(0, actions, max(1, actions // 20)))[:0:-1]

    def show():
        if marks and tally.done >= marks[-1]:
            seconds = time.monotonic() - began
            print(f"{marks.pop():>7,} actions {tally.kills:3} kills {seconds:5.0f} s", flush=True)

    return show


def fifth_of(samples, n):
    part = samples[len(samples) * n // 5 : len(samples) * (n + 1) // 5 + 1]
    return tuple(map(median, zip(*part, strict=True)))


def listed(counter):
    return ", ".join(f"{name} {count:,}" for name, count in counter.most_common())


def audited(soak):
    journal, threads = soak.users.journal, soak.state.threads
    kinds = "commands", "wakes", "verdicts", "questions", "signals"
    counts = ", ".join(f"{len(getattr(journal, kind)):,} {kind}" for kind in kinds)
    entries = sum(len(thread.ledger) for thread in threads.values())
    return f"{len(threads):,} items, {counts}, {entries:,} ledger entries"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000))
    sys.exit(asyncio.run(main(**vars(parser.parse_args()))))
