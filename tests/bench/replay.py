"""How fast `wakeline replay` reads, verifies and replays.

The real App wrote every entry. Rates are by CPU time, on one core.
"""

import io
import statistics
import time

from bot.ledger.replays import Replays
from contracts.ledger.export import EXPORT_FORMAT, End, Header, PolicyText
from tests.bench.table import Row
from tests.incidents.remake import FOLDER, played
from tests.incidents.scenarios import POLICY
from tests.replaying import cases_in, sealed
from tests.scenarios.claims.steps import ready_task

ENTRIES = 5000
ROUNDS = 5
TARGET = 10_000


async def one_long_ledger(world):
    task = await ready_task(world)
    for number in range(ENTRIES // 50):
        shift = ["/claim", *["/renew"] * 6, f"/own try step {number}", "/renew"]
        await world.codex.comment(task, "\n".join([*shift, "/handoff released out of time"] * 5))
        await world.advance(minutes=10)  # Or the App would meet GitHub's limit on writes.


def many_short_ledgers(entries=ENTRIES):
    """The incidents, many times over. Their tests keep them in step with the rules."""
    files = sorted(FOLDER.glob("*.jsonl"))
    cases = cases_in("".join(file.read_text("utf-8") for file in files))
    cases *= entries // sum(len(case.entries) for case in cases) + 1
    return sealed(
        [
            Header(kind="export", version=EXPORT_FORMAT, of="acme/app", at=cases[0].exported_at),
            PolicyText(kind="policy", sha=cases[0].entries[0].policy, text=POLICY),
            *(line for case in cases for line in (case.item, *case.entries)),
            End(kind="end", items=len(cases), entries=sum(len(case.entries) for case in cases)),
        ]
    )


def rate(text):
    file, replays, start = io.StringIO(text), Replays(), time.process_time()
    replays.run("bench", file)
    assert replays.passed and replays.entries >= ENTRIES, replays.failure
    return replays.entries / (time.process_time() - start)


def row(name, text):
    median = statistics.median(rate(text) for _ in range(ROUNDS))
    measure = f"Entries replayed a second: {name}"
    return Row(measure, f"{median:,.0f}", f"{TARGET:,}", median >= TARGET)


async def measure():
    long = row("one long ledger", await played(one_long_ledger))
    return [long, row("many short ledgers", many_short_ledgers())]
