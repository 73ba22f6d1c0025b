"""Rules run by phase, and two cannot share a name."""

from dataclasses import replace
from pathlib import Path

import pytest

from contracts.workflow.events import Observed
from handlers.core.rule import Phase, Rules
from handlers.fold.rulebook import RULEBOOK, Rulebook
from handlers.history.replay import replay
from tests.formats.remake import TODAY
from tests.incidents.remake import FOLDER
from tests.replaying import cases_in


def take_signal(record, event, ctx):
    """It has the name of a rule about signals."""


def test_the_order_of_the_list_makes_no_difference():
    assert Rulebook(reversed(RULEBOOK.chapters)).chapters == RULEBOOK.chapters


@pytest.mark.parametrize(
    ("rules", "name"),
    [
        (Rules("labels", Phase.WAKES), "chapter labels"),
        (Rules("new", Phase.WAKES, commands=(RULEBOOK.commands["park"],)), "command park"),
        (Rules("new", Phase.WAKES, deadlines=(RULEBOOK.deadlines["lease"],)), "deadline lease"),
        (Rules("new", Phase.WAKES, reactions=((Observed, take_signal),)), "rule take_signal"),
    ],
)
def test_a_shared_name_is_refused(rules, name):
    with pytest.raises(ValueError, match=name):
        Rulebook([*RULEBOOK.chapters, rules])


@pytest.mark.parametrize(
    "export", [TODAY / "export.jsonl", *sorted(FOLDER.glob("*.jsonl"))], ids=Path.stem.fget
)
def test_the_order_within_a_phase_makes_no_difference(export):
    chapters = enumerate(reversed(RULEBOOK.chapters))
    backwards = Rulebook(replace(rules, name=f"{place:03}") for place, rules in chapters)
    for case in cases_in(export.read_text("utf-8")):
        assert replay(case, backwards) == (len(case.entries), [])
