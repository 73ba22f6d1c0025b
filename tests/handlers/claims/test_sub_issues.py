"""A parent waits for its sub-issues, and its owner is woken when the last one ends."""

import pytest

from contracts.claims.model import IS_PARENT, SUB_ISSUES
from handlers.agenda.order import holds_up


def adopt(parent, *children):
    parent.facts[IS_PARENT.name] = True
    return parent.set(SUB_ISSUES, children)


def test_a_ready_parent_cannot_be_claimed_until_the_last_has_ended(crew):
    first, second = crew.task(), crew.task()
    parent = adopt(crew.task(), first, second)
    first.close("dev")
    assert "blocked by `#2`" in parent.comment("codex[bot]", "/claim").replies[0]
    second.close("dev", planned=False)
    assert parent.comment("codex[bot]", "/claim").turn == ("in-progress", "codex", "lease")


@pytest.mark.parametrize(
    ("command", "meanwhile", "in_the_end"),
    [
        ("/next qa", "blockers", "now"),
        ("/next qa wake=30d", "time", "now"),
        ("/next qa wake=reply", "reply", "reply"),
    ],
)
def test_its_owner_is_woken_by_the_last_only(crew, command, meanwhile, in_the_end):
    first, second = crew.task(), crew.task()
    parent = adopt(crew.issue().comment("lead", command), first)
    adopt(parent, first, second)
    first.close("dev")
    assert (parent.turn[2], holds_up(second.ref, crew.index)) == (meanwhile, 1)
    second.close("dev")
    assert parent.turn[1:] == ("qa", in_the_end)


def test_a_turn_that_is_given_while_they_are_open_stands(crew):
    first, second = crew.task(), crew.task()
    parent = adopt(crew.issue("next:qa"), first, second).comment("lead", "/next dev")
    first.close("dev")
    assert parent.turn[1:] == ("dev", "now")


def test_sub_issues_that_had_ended_before_the_first_look_wake_nobody(crew):
    parent = adopt(crew.issue("next:qa", "wake:3d"), crew.task().close("dev"))
    assert (parent.turn[2], parent.notified) == ("3d", [])


def test_taking_the_last_one_away_wakes_the_owner(crew):
    parent = adopt(adopt(crew.issue("next:qa"), crew.task()))
    assert parent.record.wake.why.code == "sub-issues-ended"


def test_a_holder_that_splits_its_task_keeps_the_claim(crew):
    parent = adopt(crew.task().comment("codex[bot]", "/claim"), crew.task())
    assert parent.turn == ("in-progress", "codex", "lease")
