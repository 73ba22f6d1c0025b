"""Runs and sub-issues through the real App, with the ledger replayed."""

import asyncio

from contracts.core.refs import ItemRef
from contracts.policy.parser import parse_policy
from contracts.record import Subject
from contracts.report.findings import Summary
from handlers.agenda.agenda import agenda
from handlers.agenda.identity import Identity
from handlers.agenda.runnable import starts
from handlers.core.index import Index
from tests.handlers.repo import AGENTS
from tests.scenarios.claims.steps import HELD, READY, ready_task, refusal
from tests.scenarios.requests.steps import requests_in


async def test_of_two_runners_one_starts_and_three_failures_reach_an_operator(team):
    task = await ready_task(team)
    await asyncio.gather(*(team.codex.comment(task, f"/runner start session={s}") for s in "ab"))
    assert await team.labels(task) == HELD
    assert "has a run on it" in (await team.stored(task)).ledger[-1].reason
    assert await team.said(task) == []
    for attempt in range(3):
        if attempt:
            await team.advance(minutes=6)
            await team.codex.comment(task, f"/runner start session=s{attempt}")
        session = (await team.record(task)).runs.current.session
        await team.codex.comment(task, f"/runner end It exited with 1. session={session}")
    assert await team.labels(task) == {"state:ready", "next:operator", "wake:now"}
    assert "3 runs have failed" in await team.card(task)


async def test_the_pause_holds_until_its_label_comes_off(team):
    switch, task = await team.lead.open_issue(labels=["pause-runners"]), await ready_task(team)
    await team.lead.label(task, "wake:now")
    await team.settle()
    await team.codex.comment(task, "/runner start session=a")
    assert "paused" in (await team.stored(task)).ledger[-1].reason
    await team.advance(hours=2)
    assert (await team.record(task)).runs.excuse.item.number == switch.number
    assert await team.codes(task) == set()
    await team.lead.unlabel(switch, "pause-runners")
    assert (await team.record(task)).runs.excuse is None
    await team.codex.comment(task, "/runner start session=a")
    assert await team.labels(task) == HELD


async def test_a_parent_waits_for_its_sub_issues(team):
    task, child = await ready_task(team), await team.dev.open_issue()
    epic = await team.dev.open_issue(labels=["next:qa", "wake:now"])
    for parent, part in ((epic, task), (task, child)):
        part_id = (await team.issue(part))["id"]
        await team.dev.send("POST", f"{parent.path}/sub_issues", sub_issue_id=part_id)
    assert "wake:blockers" in await team.labels(epic)
    assert "blocked by `#2`" in await refusal(team, team.codex, task, "/claim")
    await team.dev.edit(child, state="closed")
    assert (await team.labels(task), (await team.record(task)).work.blocked) == (READY, False)
    await team.dev.edit(task, state="closed")
    assert "wake:now" in await team.labels(epic)


async def test_an_answer_is_one_run_on_the_task_and_resets_its_counts(team):
    task = await ready_task(team)
    await team.codex.comment(task, "/runner start session=a")
    await team.codex.comment(task, "/ask lead May I drop the cache? session=a")
    await team.codex.comment(task, "/runner end session=a")
    assert (await team.record(task)).runs.last.outcome == "waiting"
    [request] = await requests_in(team)
    await team.lead.comment(request, "yes")
    assert (await team.record(task)).runs.tally.started == ()
    index, policy, now = await seen_by_a_runner(team, task, request)
    me = Identity("codex", "codex[bot]", "write", policy, now)
    found = starts(agenda({task.repo: me}, index, now), index, now)
    assert [(it.ref.number, it.why) for it in found if it.ready] == [(task.number, "answer")]
    await team.codex.comment(task, "/runner start session=b")
    assert (await team.record(task)).work.claim.session == "b"


async def seen_by_a_runner(team, *items):
    index = Index()
    for item in items:
        record = await team.record(item)
        subject = Subject(ref=ItemRef(item.repo, item.number), created_at=record.owner_since)
        index.put(Summary(subject, "", "", record))
    return index, parse_policy(AGENTS), record.wake.since
