"""Runners with real git and real processes, against the App."""

import asyncio
import json
import os
import sys
from functools import partial

import pytest

from bot.demo.people import Item
from bot.github import GitHub
from bot.runner import card, job, start
from contracts.core.base import InputError
from tests.bot.runner.conftest import COMMIT, LINGER, lives
from tests.scenarios.claims.steps import READY, ready_task
from tests.world import AGENTS, ROOT

WAIT = 'until [ -e "$OUT/go" ]; do sleep 0.02; done'


async def last_run(world, item):
    return (await world.record(item)).runs.last


async def test_what_an_agent_leaves_is_pushed_and_released_for_the_next(
    team, machine, machines, monkeypatch
):
    monkeypatch.setenv("WAKELINE_ANSWER_TOKEN", "lead=secret")
    task = await ready_task(team, title="$(touch /tmp/x) ../..")

    await machine.once(f'cat > "$OUT/prompt"; env > "$OUT/env"; {COMMIT}; echo All done!')

    run, [ended] = await last_run(team, task), machine.told("ended")
    assert (run.outcome, ended.outcome) == ("failed", "failed")
    assert run.reason == "The agent exited with code 0. Its commits were pushed."
    assert await team.labels(task) == READY
    assert "Faster builds." in (machine.out / "prompt").read_text()
    env = (machine.out / "env").read_text().splitlines()
    assert {
        f"WAKELINE_ITEM={task}",
        "WAKELINE_ACTOR=codex",
        f"WAKELINE_SESSION={run.session}",
    } < set(env)
    assert "WAKELINE_ANSWER_TOKEN=lead=secret" not in env
    assert "WAKELINE_ANSWER_TOKEN" in machine.told("warning")[0].reason
    assert "All done!" not in await team.card(task)

    other = await machines(team.droid)
    await other.once("true")
    assert not other.told("started")
    await team.advance(minutes=2)
    await other.once('cp work.txt "$OUT"')
    assert (other.out / "work.txt").read_text() == "work\n"


async def test_a_task_goes_through_a_red_check_to_its_merge_in_one_worktree(team, machine):
    await team.control("ci", repo="acme/app", jobs={"test": {"path": "*.txt", "forbids": "TODO"}})
    first = f"echo TODO > work.txt; {COMMIT}; git push; touch $OUT/pushed; {WAIT}"
    machine.start(f"if [ -e work.txt ]; then rm work.txt; {COMMIT}; else {first}; fi")
    task = await ready_task(team)
    await team.until((machine.out / "pushed").exists)
    branch = f"wakeline/{task.number}"
    made = await team.codex.send(
        "POST",
        "/repos/acme/app/pulls",
        title="Faster",
        head=branch,
        base="main",
        body=f"Closes #{task.number}",
    )
    pull = Item(task.repo, made["number"], branch)
    session = machine.told("started")[0].session
    words = ("handoff", str(task), "done", f"#{pull.number}", "--session", session)
    assert (await team.run(*words, token=team.codex.login, cwd=machine.out)).code == 0
    await team.settle()
    comments = await team.lead.get_all(f"{task.path}/comments")
    assert [it["reactions"]["total_count"] for it in comments] == [0, 0, 0]
    (machine.out / "go").touch()

    await machine.next("ended", 2)
    assert [(it.item, it.reason) for it in machine.told("started")] == [
        (str(task), "ready"),
        (str(pull), "checks"),
    ]
    assert [it.outcome for it in machine.told("ended")] == ["done", "done"]
    assert len({it.worktree for it in machine.told("started")}) == 1

    await team.lead.review(pull)
    await team.settle()
    await team.lead.merge(pull)
    await machine.next("removed")
    assert not machine.worktree().exists()


@pytest.mark.parametrize("act", ["close", "take", "pause", "interrupt"])
async def test_the_agent_and_its_children_are_stopped(team, machine, act):
    task = await ready_task(team)
    machine.start(f"{COMMIT}; {LINGER}")
    child = await machine.child()

    match act:
        case "close":
            await team.lead.edit(task, state="closed", state_reason="not_planned")
        case "take":
            await team.lead.comment(task, "/next dev")
        case "pause":
            await team.lead.send("GET", "/repos/acme/app/labels/pause-runners")
            await team.lead.open_issue(labels=["pause-runners"])
        case "interrupt":
            await machine.stop()

    assert (
        (await machine.next("ended")).outcome == (await last_run(team, task)).outcome == "stopped"
    )
    assert not lives(child)
    assert not lives(machine.told("started")[0].pid)
    is_pushed = "wakeline/" in await machine.clone.git("ls-remote", "origin")
    assert is_pushed == (act in ("pause", "interrupt"))
    if act == "close":
        assert "unpushed work" in (await machine.next("warning")).reason
        assert machine.worktree().exists()


@pytest.mark.parametrize("who", ["lead", "codex"])
async def test_only_an_agent_that_ends_its_own_item_gets_time_to_exit(
    team, machine, who, monkeypatch
):
    monkeypatch.setattr(job, "WRAP_UP", 0.3)
    task = await ready_task(team)
    machine.start(LINGER)
    await machine.child()
    await getattr(team, who).edit(task, state="closed", state_reason="completed")
    ended = await machine.next("ended")
    assert (ended.outcome, "claim was lost" in ended.reason) == ("done", who == "lead")


async def test_the_lease_is_renewed_while_the_agent_lives(team, machine):
    task = await ready_task(team)
    machine.start(LINGER)
    child, first = await machine.child(), (await team.record(task)).work.claim

    await team.advance(minutes=95)
    async with asyncio.timeout(30):
        while (await team.record(task)).work.claim.until == first.until:
            await asyncio.sleep(0.05)
    await team.advance(minutes=30)

    assert (await team.record(task)).work.claim.session == first.session
    assert lives(child)


async def test_a_run_ends_when_its_time_is_up(team, machine):
    task = await ready_task(team)
    await machine.once("sleep 600", timeout=0.1)
    run = await last_run(team, task)
    assert (run.outcome, "time limit" in run.reason) == ("failed", True)


async def test_a_killed_runner_takes_its_agent_along_and_resumes(team, machine):
    task = await ready_task(team)
    script = f'OUT="{machine.out}"; echo half > half.txt; {LINGER}'
    killed = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bot", "run", "--json", "--jobs", "9", "--", "sh", "-c", script),
        cwd=machine.clone.path,
        env=os.environ | machine.env | {"PYTHONPATH": str(ROOT)},
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        child = await machine.child()
        await machine.once("true")
        assert not machine.told("started")
    finally:
        killed.kill()
    watching, started = map(json.loads, (await killed.communicate())[0].splitlines())
    await team.until(lambda: not lives(child) and not lives(started["pid"]))

    await machine.once('cp half.txt "$OUT"')

    assert (machine.out / "half.txt").exists()
    run = await last_run(team, task)
    assert (run.number, run.session) == (1, started["session"])
    assert "2 at a time, not 9, since its max_claims is 2" in watching["reason"]


async def test_it_takes_no_more_work_when_every_start_fails(team, machine):
    for _ in range(4):
        await ready_task(team)
    runner = await machine.once("echo Not logged in; exit 1")
    assert (runner.has_tripped, len(machine.told("started"))) == (True, 3)
    [paused] = machine.told("paused")
    assert "The last 3 starts failed. The agent exited with code 1." in paused.reason
    assert machine.told("ended")[-1].log in paused.reason


async def test_the_daily_cap_outlasts_the_runner(team, machine):
    for _ in range(2):
        await ready_task(team)
    for _ in range(2):
        await machine.once("true", jobs=2, runs_per_day=1)
    assert len(machine.told("started")) == 1
    assert "--runs-per-day is 1" in machine.told("paused")[-1].reason


async def test_a_fork_is_run_only_at_the_head_that_a_writer_vouched_for(team, machine):
    await team.control("repos", repo="visitor/app", fork_of="acme/app")
    theirs = Item("visitor/app", 0, "wakeline/7")
    await team.visitor.push(theirs)
    wanted = {"title": "An idea", "head": "visitor:wakeline/7", "base": "main"}
    pull = Item(
        "acme/app", (await team.visitor.send("POST", "/repos/acme/app/pulls", **wanted))["number"]
    )
    await team.settle()
    script = f'git rev-parse HEAD > "$OUT/head"; {COMMIT}'

    await team.lead.comment(pull, "/next codex")
    await team.settle()
    vouched = await team.visitor.push(theirs)
    await machine.once(script)
    assert not machine.told("started")

    await team.lead.send("POST", f"{pull.pull_path}/requested_reviewers", reviewers=["codex[bot]"])
    await machine.once(script)
    assert (machine.out / "head").read_text().strip() == vouched
    assert "wakeline/" not in await machine.clone.git("ls-remote", "origin")


async def test_an_outage_delays_the_push_and_the_release_and_loses_neither(
    team, machine, monkeypatch
):
    monkeypatch.setattr(card, "RETRY", 0.05)
    monkeypatch.setattr(start, "GitHub", partial(GitHub, retry_wait=0.005))
    task = await ready_task(team)
    machine.start(f"{COMMIT}; {WAIT}")
    await machine.next("started")
    await team.faults(outage=True)
    (machine.out / "go").touch()

    await team.until(
        lambda: ("/repos/acme/app", 503) in [(it.path, it.status) for it in team.sandbox.requests]
    )
    await team.faults(outage=False)

    await machine.next("ended")
    assert "Its commits were pushed." in (await last_run(team, task)).reason


@pytest.mark.parametrize(
    ("actor", "why"), [(None, "no agent lead"), ("codex", "but the token is that of lead")]
)
async def test_it_does_not_run_with_a_persons_token(team, machines, actor, why):
    machine = await machines(team.lead)
    with pytest.raises(InputError, match=why):
        await machine.once("true", actor=actor)
    machine._tasks.clear()


@pytest.mark.parametrize("old", ["codex", "qa"], ids=["no login", "a person's login too"])
async def test_a_renamed_agents_runner_ends_with_the_command_to_paste(team, machine, old):
    await team.set_policy(AGENTS.replace("codex:", f"{old}:"))
    typed = ("wakeline", "run", "--as", old, "--once", f"--as={old}", "--", "sh", "--as", "a b")
    running = machine.start("true", actor=old, typed=typed)
    await machine.next("watching")
    await team.set_policy(AGENTS.replace("codex:", "builder:"))
    await ready_task(team)
    with pytest.raises(InputError) as error:
        await asyncio.wait_for(running, 30)
    command = "wakeline run --once --as builder -- sh --as 'a b'"
    assert str(error.value) == f"The agent {old} is now called builder. Start: {command}"
    machine._tasks.clear()
