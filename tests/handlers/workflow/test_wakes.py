"""Every wake fires once, or is reported because it cannot."""

import pytest

from tests.handlers.steps import DROID, codes, labels, outage, said


def test_a_date_label_fires_at_nine_in_the_policys_zone(repo):
    repo.set_policy("timezone: Asia/Tokyo")
    issue = repo.issue("next:qa", "wake:2032-01-01")
    assert issue.record.wake.at.isoformat() == "2032-01-01T00:00:00+00:00"


@pytest.mark.parametrize(
    ("owner", "hours", "then"),
    [
        ("codex", 1, ("backend", set())),
        ("backend", 1, ("operator", set())),
        ("visitor", 14 * 24, ("visitor", {"overdue"})),
    ],
)
def test_agents_have_an_hour_and_outsiders_two_weeks(crew, owner, hours, then):
    issue = crew.issue(f"next:{owner}", "wake:now")
    crew.wait(hours=hours, minutes=-1)
    assert (issue.record.owner, codes(issue)) == (owner, set())
    crew.wait(minutes=2)
    assert (issue.record.owner, codes(issue)) == then


def test_a_wake_that_was_answered_during_an_outage_sends_no_notice(repo):
    issue = repo.issue("next:qa", "wake:1h")
    with outage(repo):
        repo.wait(hours=2)
        issue.comment("qa", "/park 3d")
    assert [entry.event.kind for entry in issue.card.ledger][-2:] == ["due", "command"]
    assert said(issue) == []


def test_reply_fires_for_someone_else_and_not_for_the_owner_or_a_stray_bot(repo):
    issue = repo.issue().comment("dev", "/park reply")
    issue.comment("dev", "Any news?").comment(DROID, "Coverage is 81%.")
    assert issue.turn == ("backlog", "dev", "reply")
    assert issue.comment("visitor", "Here is the log.").turn == ("backlog", "dev", "now")
    assert "`visitor` replied" in said(issue)[0]


def test_a_closed_target_is_refused(repo):
    issue, target = repo.issue(), repo.issue().close("dev")
    assert "already closed" in said(issue.comment("dev", f"/park {target}"))[0]


@pytest.mark.parametrize("label", ["wake:2020-01-01", "wake:someday", "wake:time", "wake:ci"])
def test_a_label_that_cannot_fire_stays_and_is_reported(repo, label):
    issue = repo.issue("next:qa", label)
    repo.wait(minutes=16)
    assert labels(issue) == {"state:backlog", "next:qa", label, "stalled"}
    assert codes(issue) == {"dead-wake"}


def test_an_event_wake_fires_anyway_after_a_week(repo):
    issue = repo.issue("next:qa", "wake:reply")
    repo.wait(days=7, seconds=2)
    assert "did not happen within 7 days" in said(issue)[0]


def test_three_dispositions_running_are_a_snooze_until_the_item_moves(repo):
    issue, idea = repo.issue("state:in-review"), repo.issue()
    for item in (issue, idea) * 3:
        item.comment("dev", "/park 3d")
    repo.wait(minutes=16)
    assert (codes(issue), codes(idea)) == ({"snoozed"}, set())
    assert codes(issue.comment("dev", "/state backlog")) == set()
