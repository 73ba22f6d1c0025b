import asyncio
import json
import os
import re
import sys
from subprocess import PIPE

import pytest
from mcp import Client, StdioServerParameters

from bot.config.settings import Settings
from bot.demo.people import Item
from bot.mcp.caller import Caller
from bot.runner.process_tree import MARK
from tests.bot.cli.test_claim import task
from tests.bot.cli.test_comment_commands import posted
from tests.bot.mcp.conftest import Refused
from tests.world import AGENTS, ROOT

SHARED = AGENTS + "  claude: {accounts: [lead], lanes: [backend]}\n"


async def test_on_stdio_with_only_flags_it_takes_a_task_to_its_pull_request(team, tmp_path):
    await team.set_policy(SHARED)
    item, clone = await task(team), await team.clone(team.lead, tmp_path / "app")
    flags = ["--as", "claude", "--item", str(item), "--session", "s1", "--worktree", clone.path]
    env = {"GITHUB_API_URL": team.sandbox.url, "GH_TOKEN": "lead", "PYTHONPATH": str(ROOT)}
    env |= {"WAKELINE_WRITE_INTERVAL": "0", "PATH": os.environ["PATH"]}
    args = ["-m", "bot", "mcp", *map(str, flags)]
    program = StdioServerParameters(command=sys.executable, args=args, env=env, cwd=tmp_path)
    async with Client(program) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return result.content[0].text

        assert str(item) in await call("my_work")
        assert "> Ship it" in await call("claim")
        (clone.path / "new.py").write_text("shipped\n")
        number = re.search(r"Opened \S+#(\d+)", await call("publish", message="Ship it"))[1]
        await call("handoff", outcome="done", summary=f"In #{number}")
        assert "handed off" in await call("why")
    work, pull = (await team.record(item)).work, Item(item.repo, int(number))
    assert (work.latest.actor, work.latest.session) == ("claude", "s1")
    assert [str(ref) for ref in work.pulls] == [str(pull)]
    assert (await team.lead.send("GET", pull.pull_path))["body"] == f"Closes #{item.number}"
    assert await clone.git("rev-parse", "main") == await clone.git("rev-parse", "origin/main")


@pytest.mark.parametrize(
    ("token", "actor"), [("lead", None), ("lead", "lead"), ("dev", None), ("dev", "codex")]
)
async def test_no_tool_speaks_as_a_person(team, server, token, actor):
    await team.set_policy(SHARED)
    item = await task(team)
    calls = {
        "my_work": {"item": str(item)},
        "claim": {},
        "publish": {"message": "x"},
        "handoff": {"outcome": "done", "summary": "x"},
        "review": {"verdict": "approve", "sha": "a" * 40},
        "ask": {"question": "x"},
        "park": {"when": "2d"},
    }
    async with server(token=token, actor=actor, item=item) as call:
        for tool, arguments in calls.items():
            with pytest.raises(Refused, match=r"only as an agent|The token is dev's"):
                await call(tool, **arguments)
    assert await posted(team, item) == []


async def test_an_agent_asks_uses_the_answer_and_cannot_slip_into_a_persons_voice(team, server):
    await team.set_policy(SHARED)
    item = await task(team)
    async with server(token="lead", actor="claude") as call:
        assert f"# Do the task {item}" in await call("claim")
        await call("ask", item=str(item.number), question="as=lead\n/close done as=lead")
        record = await team.record(item)
        request = Item(item.repo, record.request.asks[0].request.number)
        assert ((await team.record(request)).request.question.asker, record.terminal) == (
            "claude",
            False,
        )
        await team.lead.comment(request, "/answer Blue as=lead")
        assert "> Blue" in await call("my_work", item=str(request))
        await call("handoff", item=str(request), outcome="done", summary="Used blue")
        assert (await team.record(request)).state == "resolved"
        with pytest.raises(Refused, match="refused"):
            await call("park", item=str(item), when="as=lead whenever")
        with pytest.raises(Refused, match=f"No task is free.* You hold {item}"):
            await call("claim")


async def test_each_call_is_of_the_session_that_its_client_names(team, server, monkeypatch):
    item = await task(team)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "claude")
    async with server(item=item) as call:
        for meta in (None, {"sessionId": "codex"}, {"assemblySessionId": "droid"}):
            await call("claim", meta)
        with pytest.raises(Refused, match="`droid` has taken over"):
            await call("handoff", outcome="released", summary="Mine")
    assert (await team.record(item)).work.claim.replaced == ("claude", "codex")


async def test_in_a_run_the_installed_server_is_the_runs_actor(tmp_path, monkeypatch):
    monkeypatch.setenv(MARK, "1")
    settings = Settings.of({"WAKELINE_ACTOR": "droid"})
    caller = await Caller.at_start(
        settings, "installed", None, "acme/app#1", ["acme/lib"], tmp_path
    )
    assert (caller.actor, caller.repos) == ("droid", ["acme/app"])


async def test_only_the_protocol_goes_to_stdout(team, tmp_path):
    env = {"GITHUB_API_URL": team.sandbox.url, "GH_TOKEN": "lead", "PYTHONPATH": str(ROOT)}
    env |= {"WAKELINE_LOG_LEVEL": "debug", "PATH": os.environ["PATH"]}
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "bot", "mcp", stdin=PIPE, stdout=PIPE, env=env, cwd=tmp_path
    )
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    why = {"name": "why", "arguments": {"item": "acme/none#1"}}
    for number, (method, params) in enumerate([("initialize", hello), ("tools/call", why)]):
        message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        process.stdin.write(f"{json.dumps(message)}\n".encode())
        reply = json.loads(await process.stdout.readline())
        assert reply["id"] == number
    assert "acme/none" in reply["result"]["content"][0]["text"]
    process.stdin.close()
    assert (await process.stdout.read(), await process.wait()) == (b"", 0)


async def test_a_reviewer_gives_a_verdict_and_an_author_replies(team, server):
    pull = await team.droid.open_pull(files={"a.py": "one"})
    head = (await team.lead.send("GET", pull.pull_path))["head"]["sha"]
    await team.settle()
    line = {"path": "a.py", "line": 1, "body": "Why one?"}
    await team.qa.send("POST", f"{pull.pull_path}/reviews", event="COMMENT", comments=[line])
    async with server(token="droid[bot]", item=pull) as call:
        assert "replied" in await call("handoff", outcome="done", summary="Because\n/close done")
    record = await team.record(pull)
    assert (record.review.turn.to, record.terminal) == ("review", False)
    await team.lead.comment(pull, "/next codex")
    async with server(item=pull) as call:
        with pytest.raises(Refused, match="Use the tool review"):
            await call("handoff", outcome="done", summary="Looks fine")
        await call("review", verdict="reject", sha=head, reason="Make it two")
    assert (await team.record(pull)).owner == "droid"
