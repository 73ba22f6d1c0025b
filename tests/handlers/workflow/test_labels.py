"""Labels as input and output, and which items the App writes on."""

from tests.handlers.repo import AGENTS
from tests.handlers.steps import codes, labels


def test_a_gap_is_a_stall_after_15_minutes_or_a_day_if_not_enrolled(repo):
    enrolled, unwoken, plain = repo.issue("type:task"), repo.issue("next:qa"), repo.issue()
    repo.wait(minutes=14)
    assert codes(enrolled) == set()
    repo.wait(minutes=2)
    assert (codes(enrolled), codes(unwoken), codes(plain)) == ({"no-owner"}, {"no-wake"}, set())
    repo.wait(days=1)
    assert (codes(plain), labels(plain)) == ({"no-owner"}, set())


def test_a_route_enrols_and_supplies_an_owner_and_30_days(repo):
    repo.set_policy(AGENTS + "routes: [{labels: [api], next: backend}]")
    issue = repo.issue("API")
    assert labels(issue) == {"API", "state:backlog", "next:backend", "wake:time"}
    repo.wait(days=30, seconds=5)
    assert "wake:now" in labels(issue)


def test_an_ignored_item_is_neither_written_on_nor_reported(repo):
    repo.set_policy("ignore: {labels: [discussion]}")
    issue = repo.issue("discussion", "type:task")
    repo.wait(days=2)
    assert (codes(issue), labels(issue)) == (set(), {"discussion", "type:task"})


def test_pull_requests_wait_for_a_label_when_the_policy_says_so(repo):
    repo.set_policy("enrol: labelled")
    assert labels(repo.pull()) == set()
