"""Another policy, tried on what was recorded."""

from datetime import timedelta

from contracts.policy.parser import parse_policy
from handlers.history.what_if import what_if
from tests.handlers.history.ledgers import case_of
from tests.handlers.repo import AGENTS
from tests.handlers.steps import CODEX, claimed


def tried(item, policy):
    """The differences by their cause, and what is undetermined."""
    differences, undetermined = what_if(case_of(item), parse_policy(policy))
    return {each.first.cause: each for each in reversed(differences)}, undetermined


def test_a_shorter_lease_runs_out_before_the_handoff(crew):
    task = claimed(crew)
    crew.wait(minutes=90)
    task.comment(CODEX, "/handoff failed no luck")
    found, undetermined = tried(task, AGENTS + "durations: {lease: 1h}")
    lease, handoff = found["deadline lease"], found["/handoff failed no luck"]
    assert (lease.was, lease.would_be.at - found["/claim"].was.at) == (None, timedelta(hours=1))
    assert (handoff.was.refused, handoff.would_be.refused, undetermined) == (False, True, None)


def test_deadlines_and_stalls_fall_at_other_times(repo):
    item = repo.issue()
    item.comment("dev", "/own write it")
    repo.wait(days=1)
    repo.wait(days=3)
    found, _ = tried(item, "durations: {own: 2d}")
    assert found["deadline time"].would_be.at - found["deadline time"].was.at == timedelta(days=1)
    found, _ = tried(item, "durations: {respond: 2h}")
    [(was, would_be)] = found.values()
    assert (was.cause, was.at - would_be.at) == ("stall overdue", timedelta(hours=22))


def test_a_deadline_that_is_still_to_come_moves_too(crew):
    found, _ = tried(claimed(crew), AGENTS + "durations: {lease: 3h}")
    was, would_be = found["deadline lease"]
    assert would_be.at - was.at == timedelta(hours=1)


def test_a_new_route_acts_where_nothing_was_recorded(repo):
    item = repo.issue("api", "state:backlog")
    found, _ = tried(item, "routes: [{labels: [api], next: operator}]")
    assert "`operator` is next, by its route" in found["observation"].would_be.reason


def test_what_needs_a_fact_that_nobody_asked_for_is_undetermined(repo):
    item = repo.issue("api", "state:backlog")
    found, undetermined = tried(item, "routes: [{labels: [api], next: qa}]")
    assert not found and "`permission:qa`, which was never recorded" in undetermined.why
    _, undetermined = tried(item, "commands: {prefix: wl}")
    assert "prefix" in undetermined.why
    _, undetermined = tried(item, "ignore: {labels: [api]}")
    assert "ignored" in undetermined.why


def test_an_agents_turn_passes_on_sooner(crew):
    task = crew.issue().comment("dev", "/next backend")
    crew.wait(minutes=30)
    found, undetermined = tried(task, AGENTS + "durations: {respond_agent: 10m}")
    assert found["deadline escalation"].would_be.change["owner"] == "operator"
    assert undetermined is None


def test_a_turn_that_moved_while_the_app_was_off_does_not_pass_on(crew):
    task = crew.issue().comment("dev", "/next backend")
    crew.now += timedelta(hours=3)
    task.close("lead")
    assert tried(task, AGENTS) == ({}, None)
    found, undetermined = tried(task, AGENTS + "durations: {respond_agent: 2h}")
    assert (list(found), undetermined) == (["stall overdue"], None)
    found, _ = tried(task, AGENTS + "durations: {respond_agent: 10m}")
    assert found["deadline escalation"].was is None, "the App may still have been running then"
