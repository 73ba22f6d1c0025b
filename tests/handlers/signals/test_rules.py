"""An issue that a monitor opens starts with an owner and a wake, and ends with its signals."""

import pytest

from contracts.signals.model import TOPIC, Note
from handlers.signals.rules import first_labels
from tests.handlers.repo import BRIEF, Item
from tests.handlers.steps import CODEX, relay

ROUTE = "routes: [{labels: ['type:signal'], next: qa}]\n"


def hear(item, **note):
    return relay(item, TOPIC, Note(source="grafana", **note))


def signalled(repo):
    issue = Item(repo, "wakeline[bot]", BRIEF)
    issue.labels = {label.name(repo.policy.labels): "" for label in first_labels(repo.policy)}
    return hear(issue, fired=["a"], opens=True)


@pytest.mark.parametrize(
    ("policy", "owner", "wake"),
    [
        ("", "operator", "now"),
        (ROUTE, "qa", "now"),
        (ROUTE + "signals: {next: dev}", "dev", "now"),
        ("signals: {wake: 4h}", "operator", "time"),
    ],
)
def test_the_policy_gives_the_first_turn(repo, policy, owner, wake):
    repo.set_policy(policy)
    issue = signalled(repo)
    assert (issue.record.kind, issue.turn) == ("signal", ("ready", owner, wake))


def test_signals_that_join_are_counted_and_wake_nobody(repo):
    issue = signalled(repo).comment("lead", "/park 1d")
    notified = issue.notified
    hear(issue, fired=["b", "c"])
    assert (issue.turn, issue.notified) == (("ready", "operator", "time"), notified)
    assert "3 signals from `grafana`: firing" in issue.text


@pytest.mark.parametrize(
    ("comments", "state"),
    [
        ([], "done"),
        ([("lead", "/park 1d")], "done"),
        ([("dev", "/own look at the disk")], "ready"),
        ([("dev", "/own look at the disk"), ("dev", "/next qa")], "done"),
        ([("lead", "/next backend"), (CODEX, "/claim")], "in-progress"),
    ],
)
def test_it_ends_with_its_signals_unless_someone_has_taken_it_on(crew, comments, state):
    issue = signalled(crew)
    for comment in comments:
        issue.comment(*comment)
    record = hear(issue, resolved=["a"], all_resolved=True).record
    assert (record.state, record.signal.resolved_at) == (state, crew.now)


def test_it_stays_open_while_one_signal_fires(repo):
    issue = hear(hear(signalled(repo), fired=["b"]), resolved=["a"])
    assert (issue.record.state, issue.record.signal.resolved_at) == ("ready", None)


def test_a_signal_that_joins_just_as_it_ends_brings_it_back(repo):
    issue = hear(hear(signalled(repo), resolved=["a"], all_resolved=True), fired=["b"])
    assert (issue.turn, issue.closed_at) == (("ready", "operator", "now"), None)
