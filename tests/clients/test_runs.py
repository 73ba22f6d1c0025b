"""The real clients under `wakeline run --agent`, with the real App, git and the sandbox."""

import json
import os
import shutil
import signal
from datetime import timedelta

import pytest

from bot.demo.people import REPO, Item
from tests.clients.desk import Desk
from tests.clients.programs import Claude, Codex, Droid
from tests.clients.steps import Hang, Shell, UsageLimit, Write
from tests.clients.wires import CACHED_TOKENS, FRESH_TOKENS, OUTPUT_TOKENS
from tests.clients.worker import (
    brief,
    find,
    first_draft,
    fix_and_ask,
    in_turn,
    rework,
    tool,
    use_the_answer,
)
from tests.gh import gh_env
from tests.scenarios.claims.steps import READY, ready_task

POLICY = """\
operators: [lead]
actors:
  claude: {accounts: [dev], lanes: [backend]}
  codex: {accounts: ["codex[bot]"], lanes: [backend]}
  droid: {accounts: ["droid[bot]"], lanes: [backend]}
"""
TOKENS = {Claude: "dev", Codex: "codex[bot]", Droid: "droid[bot]"}
"""Claude Code works on a person's account, where the token does not say which actor it is."""
ALLOWED = {
    Claude: "--permission-mode acceptEdits --allowedTools mcp__wakeline",
    Codex: "--sandbox workspace-write -c mcp_servers.wakeline.default_tools_approval_mode=approve",
    Droid: "--auto high",
}
BRIEF = "### Goal\n\nWrite greeting.txt.\n\n### Acceptance\n\nIt says hello.\n"


@pytest.fixture
async def desk_of(world, start_client):
    await world.set_policy(POLICY)
    desks = []

    async def desk(kind):
        client, token = await start_client(kind), TOKENS[kind]
        clone = await world.clone(world.person(token), client.home / "app")
        desks.append(Desk(world, client, clone, token))
        return desks[-1]

    yield desk
    for each in desks:
        await each.stop()


async def only_pull(world):
    [pull] = await world.lead.get_all(f"/repos/{REPO}/pulls")
    return Item(REPO, pull["number"], pull["head"]["ref"])


async def file_on(branch, desk):
    await desk.clone.git("fetch", "origin", branch)
    return await desk.clone.git("show", "FETCH_HEAD:greeting.txt")


async def last_run(world, item):
    return (await world.record(item)).runs.last


@pytest.mark.parametrize("kind", [Claude, Codex])
async def test_from_the_first_start_to_the_merge(world, desk_of, kind):
    desk, check = await desk_of(kind), {"forbids": "TODO", "message": "No TODO may ship"}
    await world.control("ci", repo=REPO, jobs={"test": {"path": "*.txt", **check}})
    desk.model.script = in_turn(first_draft, first_draft, fix_and_ask, use_the_answer, rework)
    task = await ready_task(world, BRIEF)
    # A hook that prompted the model again would upset the script.
    await desk.client.install("--as", kind.name, "--trust", cwd=desk.clone.path)

    await desk.start()
    assert await desk.run() == ("ready", "setup")
    assert ALLOWED[kind] in (await last_run(world, task)).reason
    assert (await world.record(task)).owner == "operator"
    denied = len(desk.model.requests)
    assert await desk.paste_the_fix() == ALLOWED[kind].split()

    assert await desk.run() == ("ready", "done")
    assert await desk.run() == ("checks", "done")
    pull = await only_pull(world)
    [ask] = (await world.record(pull)).request.asks
    await world.lead.comment(Item(REPO, ask.request.number), "/answer Greet everyone")
    assert await desk.run() == ("answer", "done")
    assert desk.events[-1]["reason"] == "The agent exited with code 0."
    await world.lead.review(pull, "REQUEST_CHANGES", "End it with !")
    assert await desk.run() == ("rejected", "done")
    await world.lead.review(pull)
    assert await world.check(pull) == "success"
    await world.lead.merge(pull)
    await desk.reason_for("removed")

    assert await file_on("main", desk) == "hello everyone!"
    assert (await world.record(task)).state in ("adopting", "done")
    assert (await world.record(Item(REPO, ask.request.number))).terminal
    [resumed] = {sent.session for sent in desk.model.requests[denied:]}
    assert resumed != desk.model.requests[0].session
    stats = await world.run("stats", REPO, "--json", cwd=desk.clone.path)
    runs, replies = json.loads(stats.out)["runs"], len(desk.model.requests)
    assert {it["outcome"]: it["count"] for it in runs} == {"setup": 1, "done": 4}
    assert [sum(it[f"{name}_tokens"] for it in runs) for name in ("input", "cached", "output")] == [
        replies * each for each in (FRESH_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS)
    ]


async def test_codex_finishes_from_the_prompt_alone_what_a_killed_claude_began(world, desk_of):
    async def begin(sent):
        file, word = brief(sent)
        yield Write(file, f"{word[:3]}\n")
        yield tool("publish", message="Begin the greeting", draft=True)
        yield Hang()

    async def finish(sent):
        file, word = brief(sent)
        assert "ended by signal 9" in sent.prompt
        earlier = find(r"holds earlier work, up to (\w+)", sent.prompt)
        begun = find(r"^(hel)$", (yield Shell(f"git show {earlier}:{file}")))
        yield Write(file, f"{begun}{word[3:]}\n")
        yield tool("publish", message="Finish the greeting")
        summary = find(r'done "WHAT YOU DID, (in #\d+)"', sent.prompt)
        yield tool("handoff", outcome="done", summary=f"Finished {summary}")

    claude, codex = await desk_of(Claude), await desk_of(Codex)
    claude.model.script, codex.model.script = begin, finish
    task = await ready_task(world, BRIEF)
    await claude.start(ALLOWED[Claude])
    pid = (await claude.next("started"))["pid"]
    await claude.model.until_it_hangs()
    os.kill(pid, signal.SIGKILL)
    assert (await claude.next("ended"))["outcome"] == "failed"
    await claude.stop()

    await world.advance(minutes=2)
    await codex.start(ALLOWED[Codex])
    assert await codex.run() == ("ready", "done")
    pull = await only_pull(world)
    await world.lead.review(pull)
    assert await world.check(pull) == "success"
    await world.lead.merge(pull)
    assert await file_on("main", codex) == "hello"
    assert (await world.record(task)).work.handoff.claim.actor == "codex"


async def test_at_a_usage_limit_the_task_goes_to_its_lane_and_the_agent_rests(world, desk_of):
    task = await ready_task(world, BRIEF)
    now = (await world.stored(task)).ledger[-1].recorded_at.replace(microsecond=0, second=0)
    resets = {"claude": now + timedelta(hours=9), "codex": now + timedelta(days=3)}
    claude, codex = await desk_of(Claude), await desk_of(Codex)
    for desk in (claude, codex):
        desk.model.play(UsageLimit(resets[desk.client.name]))
        await desk.start(ALLOWED[type(desk.client)])
        assert await desk.run() == ("ready", "limit")
        assert "usage limit" in await desk.reason_for("paused")
        assert await world.labels(task) == READY
    runs = (await world.record(task)).runs
    assert runs.rests == resets | {"codex": resets["codex"] + timedelta(minutes=1)}
    assert runs.tally.failed == ()

    await world.advance(hours=8)
    assert (await world.labels(task), await world.codes(task)) == (READY, set())
    shutil.rmtree(claude.client.home / ".claude/projects")  # It forgets the session meanwhile.
    claude.model.script = first_draft
    await world.advance(hours=1)
    assert await claude.run() == ("ready", "done")
    assert any("starts afresh" in event["reason"] for event in claude.events)


async def test_droid_runs_the_commands_that_the_prompt_gives(world, desk_of):
    async def by_commands(sent):
        file, word = brief(sent)
        yield Write(file, f"{word}\n")
        starts = ("git add", "git push", "gh pr create")
        url = yield Shell(" && ".join(find(rf"^    ({it} .*)", sent.prompt) for it in starts))
        handoff = find(r"^    (wakeline handoff \S+ done .*)", sent.prompt)
        yield Shell(handoff.replace("PULL", find(r"/pull/(\d+)", url)))

    async def follow_up(sent):
        yield Write("greeting.txt", f"hello{find(r'(?s).*End it with (.)', sent.prompt)}\n")
        yield Shell(
            " && ".join(find(rf"^    (git {it} .*)", sent.prompt) for it in ("add", "push"))
        )
        yield Shell(find(r"^    (wakeline handoff \S+ done .*)", sent.prompt))

    desk = await desk_of(Droid)
    desk.env |= gh_env(world.sandbox.url, TOKENS[Droid])
    desk.model.script = in_turn(by_commands, by_commands, follow_up, follow_up)
    task = await ready_task(world, BRIEF)
    await desk.start()
    assert await desk.run() == ("ready", "setup")
    assert await desk.paste_the_fix() == ALLOWED[Droid].split()
    assert await desk.run() == ("ready", "done")
    assert (await last_run(world, task)).usage.output_tokens == 4 * OUTPUT_TOKENS
    pull = await only_pull(world)
    for mark, is_afresh in (("!", False), ("?", True)):
        if is_afresh:  # It resumes only if something answers for Factory, as gh's proxy does.
            del desk.env["https_proxy"]
            await desk.start(ALLOWED[Droid])
        await world.lead.review(pull, "REQUEST_CHANGES", f"End it with {mark}")
        assert await desk.run() == ("rejected", "done")
        assert await file_on(pull.branch, desk) == f"hello{mark}"
        assert (len(desk.model.requests[-1].prompts) == 1) == is_afresh
        assert any("starts afresh" in it["reason"] for it in desk.events) == is_afresh
        assert (await last_run(world, task)).usage.output_tokens == 4 * OUTPUT_TOKENS


async def test_a_client_that_is_signed_out_spends_one_run(world, desk_of):
    desk = await desk_of(Claude)
    del desk.env["CLAUDE_CODE_OAUTH_TOKEN"]
    tasks = [await ready_task(world, BRIEF) for _ in range(2)]
    await desk.paste("wakeline run --agent claude --once")
    code, shown = await desk.exited()
    assert (code, shown.count(" started "), "`claude auth login`" in shown) == (1, 1, True)
    assert [(await world.record(task)).owner for task in tasks] == ["operator", "backend"]
    ran = await desk.client.run("auth", "login", "--help", cwd=desk.clone.path)
    assert "claude auth login" in ran.out
