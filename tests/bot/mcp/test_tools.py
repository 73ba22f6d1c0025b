import os
import re
import sys

import pytest
from mcp import Client, StdioServerParameters

from bot.demo.people import Item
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
            await call("park", item=str(item), when="whenever")
        with pytest.raises(Refused, match=f"No task is free.* You hold {item}"):
            await call("claim")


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
