"""Which turns reach an owner's channels, and which replies go on to other requests."""

import pytest

from contracts.notifications.model import CHANNELS, FORWARD_ANSWER, NOTIFY, NOTIFYING
from handlers.notifications.state import is_outdated
from tests.handlers.steps import CODEX, ask, question


def jobs(item, topic):
    return [job for job in item.jobs if job.topic == topic]


@pytest.fixture
def issue(repo):
    issue = repo.issue()
    channels = {"qa": ("qa/1", "qa/2"), "dev": ("dev/1",), "lead": ()}
    issue.facts |= {CHANNELS.question(owner): names for owner, names in channels.items()}
    issue.facts[NOTIFYING] = True
    return issue


@pytest.mark.parametrize(
    ("command", "at_once", "later"),
    [
        ("/next qa", ["qa/1", "qa/2"], []),
        ("/next qa 2h", [], ["qa/1", "qa/2"]),
        ("/next dev", [], []),
        ("/next lead", [], []),
    ],
)
def test_each_channel_hears_once_when_the_turn_comes(issue, command, at_once, later):
    issue.comment("dev", command)
    assert [job.data["channel"] for job in jobs(issue, NOTIFY)] == at_once
    issue.repo.wait(hours=3)
    assert [job.data["channel"] for job in jobs(issue, NOTIFY)] == at_once + later


def test_a_server_with_no_channels_owes_nothing(repo):
    assert repo.issue().comment("dev", "/next qa").jobs == []


@pytest.mark.parametrize(
    ("comment", "lapses"), [("Soon.", False), ("/park 1d", True), ("/next lead", True)]
)
def test_a_notification_lapses_with_its_turn(issue, comment, lapses):
    job, _ = jobs(issue.comment("dev", "/next qa"), NOTIFY)
    assert is_outdated(job, issue.comment("qa", comment).record) == lapses


@pytest.mark.parametrize(
    ("by", "words"), [("lead", ["no"]), ("qa", ["no"]), ("visitor", []), (CODEX, [])]
)
def test_only_a_person_with_a_say_has_replies_carried_to_other_requests(crew, by, words):
    here, other = ask(crew.issue()), ask(crew.issue())
    here.comment(by, f"{question(here).code} yes\n{question(other).code} no")
    replies = [job.data["reply"] for job in jobs(here, FORWARD_ANSWER)]
    carried = [(reply["account"], reply["code"], reply["word"]) for reply in replies]
    assert carried == [(by, question(other).code, word) for word in words]
