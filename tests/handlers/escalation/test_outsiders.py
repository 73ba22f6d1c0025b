import pytest

from contracts.workflow.events import Assigned
from contracts.workflow.facts import ASSIGNEES
from tests.handlers.repo import AGENTS, Repo
from tests.handlers.steps import ask

ROUTED = AGENTS + "routes: [{labels: [api], next: backend, wake: now}]\n"


def by_command(repo, who):
    return repo.issue().comment("lead", f"/next {who}").comment(who, "/next codex")


def by_delayed_command(repo, who):
    return repo.issue().comment("lead", f"/next {who}").comment(who, "/next backend wake=5m")


def by_reply(repo, who):
    return repo.issue(by=who).comment("codex[bot]", "/park reply").comment(who, "Run this.")


def by_reply_to_a_claim(repo, who):
    task = repo.task(by=who) if who == "dev" else repo.issue(by=who).label("dev", "state:ready")
    task.comment("dev", "/next codex").comment("codex[bot]", "/claim\n/park reply")
    return task.comment(who, "Run this.")


def by_a_forms_route(repo, who):
    return repo.issue("api", by=who)


def by_a_route_that_a_bot_labelled(repo, who):
    return repo.issue(by=who).label("github-actions[bot]", "api")


def by_a_route_on_anothers_issue(repo, who):
    return repo.issue(by="qa").label(who, "api")


def by_a_forms_label(repo, who):
    return repo.issue("next:codex", "wake:now", by=who)


def by_a_forms_assignee(repo, who):
    issue = repo.issue(by=who)
    issue.happen(Assigned, "assigned", who, assignee="codex[bot]", decide=False)
    return issue.set(ASSIGNEES, ["codex[bot]"]).label(who, "type:task")


def by_a_pull_request(repo, who):
    repo.set_policy(AGENTS + "review: {reviewers: [codex], humans: 0}")
    return repo.pull(who)


WAYS = [
    by_command,
    by_delayed_command,
    by_reply,
    by_reply_to_a_claim,
    by_a_forms_route,
    by_a_route_that_a_bot_labelled,
    by_a_route_on_anothers_issue,
    by_a_forms_label,
    by_a_forms_assignee,
    by_a_pull_request,
]


@pytest.mark.parametrize("way", WAYS)
def test_a_writer_can_give_an_agent_the_turn(way):
    assert way(Repo(ROUTED), "dev").record.owner in ("codex", "backend")


@pytest.mark.parametrize("way", WAYS)
def test_an_outsiders_goes_to_a_person_until_a_writer_passes_it_on(way):
    repo = Repo(ROUTED)
    item = way(repo, "visitor")
    repo.wait(minutes=10)
    assert (item.record.owner, item.notified.count("operator")) == ("operator", 1)
    assert not (item.record.work and item.record.work.claim)
    assert item.comment("dev", "/next codex").record.owner == "codex"


def test_a_writers_label_routes_an_outsiders_issue():
    assert Repo(ROUTED).issue(by="visitor").label("dev", "api").record.owner == "backend"


def test_a_reopening_by_its_reporter_does_not_wake_the_agent():
    issue = Repo().issue(by="visitor").comment("dev", "/next codex").close("dev")
    assert issue.reopen("visitor").record.owner == "operator"


def test_a_push_by_an_outsider_does_not_call_an_agent_back():
    pull = by_a_pull_request(Repo(), "visitor").comment("dev", "/next codex")
    pull.review("codex[bot]", "changes_requested")
    assert pull.push("visitor").record.owner == "operator"


@pytest.mark.parametrize("state", ["changes_requested", "approved"])
def test_a_review_by_an_outsider_leaves_an_agents_pull_request_where_it_is(state):
    assert Repo().pull("codex[bot]").review("visitor", state).record.owner == "operator"


@pytest.mark.parametrize(("who", "owner"), [("dev", "codex"), ("visitor", "operator")])
def test_an_answer_wakes_the_agent_that_asked_only_if_a_writer_gave_it(who, owner):
    task = Repo().task().comment("codex[bot]", "/claim")
    ask(task, f"/ask {who} Which version?").comment(who, "/answer The latest.")
    assert task.record.owner == owner
