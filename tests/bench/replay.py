"""How fast `wakeline replay` reads, verifies and replays: `python -m tests.bench.replay`.

The input is the sample export and the incidents, all of which the real App wrote, many times over.
"""

import io
import sys
import time
from collections import Counter
from pathlib import Path

from bot.ledger.replays import Replays
from contracts.export import EXPORT_FORMAT, End, Header, PolicyText
from tests.incidents.remake import FOLDER
from tests.incidents.scenarios import POLICY
from tests.replaying import cases_in, sealed

ENTRIES = 20_000
TARGET = 10_000
SAMPLE = Path(__file__).parent.parent / "formats" / "export-1.jsonl"


def large_export():
    files = [SAMPLE, *sorted(FOLDER.glob("*.jsonl"))]
    cases = cases_in("".join(file.read_text("utf-8") for file in files))
    cases *= ENTRIES // sum(len(case.entries) for case in cases) + 1
    entries = [entry for case in cases for entry in case.entries]
    lines = [
        Header(kind="export", version=EXPORT_FORMAT, of="acme/app", at=cases[0].exported_at),
        PolicyText(kind="policy", sha=entries[0].policy, text=POLICY),
        *(line for case in cases for line in (case.item, *case.entries)),
        End(kind="end", items=len(cases), entries=len(entries)),
    ]
    return sealed(lines), Counter(entry.event.kind for entry in entries)


def rate(text, entries):
    replays, start = Replays(), time.process_time()
    replays.run("bench", io.StringIO(text))
    assert replays.entries == entries, replays.failure
    return entries / (time.process_time() - start)


if __name__ == "__main__":
    text, mix = large_export()
    slowest, median, fastest = sorted(rate(text, mix.total()) for _ in range(3))
    print(f"{mix.total():,} entries, {len(text) / 1e6:.0f} MB: {dict(mix.most_common())}")
    print(f"{median:,.0f} entries a second of CPU time ({slowest:,.0f} to {fastest:,.0f})")
    sys.exit(median < TARGET)
