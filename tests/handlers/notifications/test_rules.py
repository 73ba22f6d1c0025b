"""Which turns reach an owner's channels, and which replies go on to other requests."""

import pytest

from contracts.notifications.model import CHANNELS, FORWARD_ANSWER, NOTIFY, NOTIFYING
from handlers.notifications.state import is_outdated
from tests.handlers.repo import BRIEF
from tests.handlers.steps import CODEX, ask, question


def jobs(item, topic):
    return [job for job in item.jobs if job.topic == topic]


@pytest.fixture
def issue(crew):
    issue = crew.issue()
    channels = {"codex": ("codex/1", "codex/2"), "backend": ("backend/1",), "qa": ("qa/1",)}
    issue.facts |= {CHANNELS.question(owner): names for owner, names in channels.items()}
    issue.facts[NOTIFYING] = True
    return issue


@pytest.mark.parametrize(
    ("command", "at_once", "later"),
    [
        ("/next codex", ["codex/1", "codex/2"], []),
        ("/next codex 20m", [], ["codex/1", "codex/2"]),
        ("/next qa", [], []),
    ],
)
def test_each_channel_of_an_agent_hears_once_when_the_turn_comes(issue, command, at_once, later):
    issue.comment("dev", command)
    assert [job.data["channel"] for job in jobs(issue, NOTIFY)] == at_once
    issue.repo.wait(minutes=30)
    assert [job.data["channel"] for job in jobs(issue, NOTIFY)] == at_once + later


def heard(item):
    return [job.data["channel"] for job in jobs(item, NOTIFY)]


def made_ready(issue):
    return issue.label("dev", "next:backend", decide=False).label("dev", "state:ready")


RETURNS = {
    "released": lambda task: task.comment(CODEX, "/handoff released It needs a database"),
    "lease ran out": lambda task: task.repo.wait(hours=2, minutes=1),
}


@pytest.mark.parametrize("how", RETURNS)
def test_a_lane_hears_of_ready_work_and_of_its_return(issue, how):
    assert heard(made_ready(issue)) == ["backend/1"]
    assert heard(issue.comment(CODEX, "/claim")) == ["backend/1"]
    RETURNS[how](issue)
    assert heard(issue) == ["backend/1"] * 2


def test_a_lane_hears_of_a_task_only_once_it_can_be_claimed(issue):
    issue.body = "No brief"
    assert heard(made_ready(issue)) == []
    issue.body = BRIEF
    assert heard(issue.decided()) == ["backend/1"]


def test_a_server_with_no_channels_owes_nothing(crew):
    assert crew.issue().comment("dev", "/next codex").jobs == []


@pytest.mark.parametrize(
    ("comment", "lapses"), [("Soon.", False), ("/park 1d", True), ("/next lead", True)]
)
def test_a_notification_lapses_with_its_turn(issue, comment, lapses):
    job, _ = jobs(issue.comment("dev", "/next codex"), NOTIFY)
    assert is_outdated(job, issue.comment("lead", comment).record) == lapses


@pytest.mark.parametrize(
    ("by", "words"), [("lead", ["no"]), ("qa", ["no"]), ("visitor", []), (CODEX, [])]
)
def test_only_a_person_with_a_say_has_replies_carried_to_other_requests(crew, by, words):
    here, other = ask(crew.issue()), ask(crew.issue())
    here.comment(by, f"{question(here).code} yes\n{question(other).code} no")
    replies = [job.data["reply"] for job in jobs(here, FORWARD_ANSWER)]
    carried = [(reply["account"], reply["code"], reply["word"]) for reply in replies]
    assert carried == [(by, question(other).code, word) for word in words]
