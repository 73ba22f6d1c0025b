"""Another policy, tried on what was recorded."""

from datetime import timedelta

from contracts.policy.parser import parse_policy
from handlers.history.what_if import what_if
from tests.replaying import cases_in, export
from tests.scenarios.claims.steps import claimed_task
from tests.world import AGENTS


async def tried(world, item, policy):
    """The differences by their cause, and what is undetermined."""
    [case] = cases_in(await export(world, number=item.number))
    differences, undetermined = what_if(case, parse_policy(policy))
    return {each.first.cause: each for each in reversed(differences)}, undetermined


async def test_a_shorter_lease_runs_out_before_the_handoff(team):
    task = await claimed_task(team)
    await team.advance(minutes=90)
    await team.codex.comment(task, "/handoff failed no luck")
    found, undetermined = await tried(team, task, AGENTS + "durations: {lease: 1h}")
    lease, handoff = found["deadline lease"], found["/handoff failed no luck"]
    assert (lease.was, lease.would_be.at - found["/claim"].was.at) == (None, timedelta(hours=1))
    assert (handoff.was.refused, handoff.would_be.refused, undetermined) == (False, True, None)


async def test_deadlines_and_stalls_fall_at_other_times(world):
    item = await world.dev.open_issue()
    await world.dev.comment(item, "/own write it")
    await world.advance(days=1)
    await world.advance(days=3)
    found, _ = await tried(world, item, "durations: {own: 2d}")
    assert found["deadline time"].would_be.at - found["deadline time"].was.at == timedelta(days=1)
    found, _ = await tried(world, item, "durations: {respond: 2h}")
    [(was, would_be)] = found.values()
    assert (was.cause, was.at - would_be.at) == ("stall overdue", timedelta(hours=22))


async def test_a_deadline_that_is_still_to_come_moves_too(team):
    found, _ = await tried(team, await claimed_task(team), AGENTS + "durations: {lease: 3h}")
    was, would_be = found["deadline lease"]
    assert would_be.at - was.at == timedelta(hours=1)


async def test_a_new_route_acts_where_nothing_was_recorded(world):
    item = await world.dev.open_issue(labels=["api", "state:backlog"])
    found, _ = await tried(world, item, "routes: [{labels: [api], next: operator}]")
    assert "`operator` is next, by its route" in found["observation"].would_be.reason


async def test_what_needs_a_fact_that_nobody_asked_for_is_undetermined(world):
    item = await world.dev.open_issue(labels=["api", "state:backlog"])
    found, undetermined = await tried(world, item, "routes: [{labels: [api], next: qa}]")
    assert not found and "`permission:qa`, which was never recorded" in undetermined.why
    _, undetermined = await tried(world, item, "commands: {prefix: wl}")
    assert "prefix" in undetermined.why
    _, undetermined = await tried(world, item, "ignore: {labels: [api]}")
    assert "ignored" in undetermined.why
