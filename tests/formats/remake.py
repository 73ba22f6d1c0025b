"""Writes the samples of today's revision, and the incident cases: `python -m tests.formats.remake`.

A released revision's samples never change, so existing ones are replaced only with `--unreleased`.
"""

import asyncio
import logging
import sys
from pathlib import Path
from unittest.mock import patch

import structlog

from bot.cli.signals.outbox import KeptSignal, Letter
from contracts.core.markers import read_marker
from contracts.ledger.card import RULES
from contracts.openwork.model import Outside
from handlers.openwork.trackers import tracker_for
from handlers.views import card
from tests.formats.scenario import everyday_items, the_life_of_a_task
from tests.formats.schema import schema
from tests.incidents.remake import played, remake_incidents

FOLDER = Path(__file__).parent
TODAY = FOLDER / f"revision-{RULES}"
ADVICE = (
    f"If revision {RULES} has been released, raise RULES in contracts/ledger/card.py and run "
    "`python -m tests.formats.remake`. If it has not, run that with `--unreleased`."
)


async def scenario(world):
    await the_life_of_a_task(world)
    await everyday_items(world)
    await world.advance(days=2)
    items = [item for repo in world.sandbox.world.repos for item in repo.items.values()]
    bodies = [written.body or "" for item in items for written in (item, *item.comments)]
    (TODAY / "markers.txt").write_text(_one_of_each([*bodies, _tracker()]), "utf-8")


def _one_of_each(bodies):
    markers = sorted(filter(None, map(read_marker, bodies)), key=lambda marker: len(marker.json))
    longest = {marker.kind: marker.json for marker in markers}
    return "".join(f"<!-- wakeline:{kind} {json} -->\n" for kind, json in sorted(longest.items()))


def _tracker():
    names = {"id": "1", "name": "ENG-1", "title": "A task", "url": "https://example.com/ENG-1"}
    return tracker_for(Outside(system="linear", private=False, **names), discreet=False)["body"]


def _letter():
    signal = KeptSignal(repo="acme/app", source="uptime", id="api-1", title="The API is down")
    return Letter(version=1, signal=signal, queued_at="2026-01-05T09:00:00Z")


def remake():
    TODAY.mkdir(exist_ok=True)
    with patch.object(card, "MOST_CHARACTERS", 18_000):  # So that a short life turns a page.
        (TODAY / "export.jsonl").write_text(asyncio.run(played(scenario)), "utf-8")
    (TODAY / "outbox.json").write_text(_letter().model_dump_json() + "\n", "utf-8")
    (TODAY / "schema.txt").write_text(schema(), "utf-8")
    remake_incidents()


if __name__ == "__main__":
    if TODAY.exists() and sys.argv[1:] != ["--unreleased"]:
        sys.exit(f"The samples exist. {ADVICE}")
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))
    remake()
