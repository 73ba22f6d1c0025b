"""Each real client follows a script: the ground that the other tests here stand on."""

import asyncio
import json
import sys
from datetime import UTC, datetime, timedelta

import pytest

from bot.demo.clone import Clone
from tests.clients import echo_server
from tests.clients.steps import Hang, Mcp, Say, Shell, UsageLimit, Write

ECHO = {"command": sys.executable, "args": [echo_server.__file__], "env": {"COLOUR": "teal"}}
LIMIT = UsageLimit(datetime.now(UTC).replace(microsecond=0) + timedelta(hours=3))


@pytest.fixture
async def folder(scratch):
    (path := scratch / "app").mkdir()
    await Clone(path).git("init")
    (path / "note.txt").write_text("old\n")
    return path


async def use_every_tool(sent):
    yield Write("note.txt", f"{sent.prompt.strip()}\n")
    assert "HELLO" in (yield Shell("cat note.txt | tr a-z A-Z"))
    assert "COLOUR=teal" in (yield Mcp("echo", "variable", {"name": "COLOUR"}))
    yield Say("All three work")


async def killed_while_waiting(client, *arguments, cwd):
    client.model.play(Hang())
    async with asyncio.TaskGroup() as group:
        run = group.create_task(client.run(*arguments, cwd=cwd, stdin="wait"))
        await client.model.hanging.wait()
        run.cancel()


async def test_claude(claude, folder):
    headless = ["-p", "--output-format", "stream-json", "--verbose"]
    servers = json.dumps({"mcpServers": {"echo": ECHO}})
    tools = ["--mcp-config", servers, "--allowedTools", "Bash,Write,mcp__echo"]
    claude.model.script = use_every_tool
    result = (await claude.run(*headless, *tools, cwd=folder, stdin="hello")).events[-1]
    assert (result["result"], result["usage"]["output_tokens"]) == ("All three work", 50)

    resumed = [*headless, "--resume", result["session_id"]]
    await killed_while_waiting(claude, *resumed, cwd=folder)
    claude.model.play(LIMIT)
    events = (await claude.run(*resumed, cwd=folder, stdin="more")).events
    (limit,) = [each["rate_limit_info"] for each in events if each["type"] == "rate_limit_event"]
    assert limit["resetsAt"] == LIMIT.resets_at.timestamp()
    assert claude.model.requests[-1].prompts[0] == "hello"


async def test_codex(codex, folder):
    codex.configure(f"""
        sandbox_mode = "workspace-write"
        [mcp_servers.echo]
        command = {json.dumps(ECHO["command"])}
        args = {json.dumps(ECHO["args"])}
        env.COLOUR = "teal"
        required = true
        default_tools_approval_mode = "approve"
    """)
    greeting = {"hooks": [{"type": "command", "command": "echo Welcome aboard"}]}
    codex.write(".codex/hooks.json", json.dumps({"hooks": {"SessionStart": [greeting]}}))
    await codex.trust_hooks(folder)
    codex.model.script = use_every_tool
    started, *_, said, ended = (await codex.run("exec", "--json", cwd=folder, stdin="hello")).events
    assert (said["item"]["text"], ended["usage"]["output_tokens"]) == ("All three work", 40)
    assert "Welcome aboard" in codex.model.requests[0].text

    resumed = ["exec", "--json", "resume", started["thread_id"], "-"]
    await killed_while_waiting(codex, *resumed, cwd=folder)
    codex.model.play(LIMIT)
    failed = (await codex.run(*resumed, cwd=folder, stdin="more")).events[-1]
    assert "hit your usage limit" in failed["error"]["message"]
    assert "hello" in codex.model.requests[-1].prompts


async def test_droid(droid, folder):
    droid.write(".factory/mcp.json", json.dumps({"mcpServers": {"echo": ECHO}}))
    droid.model.script = use_every_tool
    ran = await droid.run("exec", "-o", "json", "--auto", "high", cwd=folder, stdin="hello")
    (result,) = ran.events
    assert (result["result"], result["usage"]["output_tokens"]) == ("All three work", 50)
