"""What `open-work install` sets up reaches each real client's model, until it is undone."""

import asyncio
import json
import os
import pty
import re
import termios
from contextlib import asynccontextmanager

import pytest

from tests.bot.cli.test_claim import task
from tests.clients.programs import Claude, Codex, Droid, kill_tree
from tests.clients.steps import Mcp, Say, Shell
from tests.processes import eventually

HEADLESS = {
    "claude": ["-p", "--allowedTools", "Bash,mcp__wakeline"],
    "codex": ["exec"],
    "droid": ["exec", "--auto", "high"],
}


@pytest.fixture
async def client(request, start_client, team, scratch):
    client = await start_client(request.param)
    if client.name == "codex":
        client.configure(f'[projects."{scratch / "app"}"]\ntrust_level = "trusted"')
    client.env |= {"GITHUB_API_URL": team.sandbox.url, "GH_TOKEN": "codex[bot]"}
    client.env |= {"WAKELINE_WRITE_INTERVAL": "0"}
    return client


@pytest.fixture
async def worktree(team, scratch):
    clone = await team.clone(team.codex, scratch / "app")
    await clone.git("worktree", "add", str(scratch / "tree"))
    return scratch / "tree"


def allow_tools(folder):
    """Codex waits only for a required server, and a script is quicker than the server's start."""
    config = folder / ".codex/config.toml"
    more = 'required = true\ndefault_tools_approval_mode = "approve"\n'
    config.write_text(config.read_text().replace("env_vars =", f"{more}env_vars ="))


@pytest.mark.parametrize(
    ("client", "where"),
    [(Claude, ["--project"]), (Codex, ["--project"]), (Droid, [])],
    indirect=["client"],
)
async def test_the_hook_the_skill_and_the_tools_come_and_go(team, client, where, worktree):
    item, headless = await task(team), HEADLESS[client.name]
    await client.install("--as", "codex", "--trust", *where, cwd=worktree)
    if client.name == "codex":
        allow_tools(worktree)
    session = "echo ${WAKELINE_SESSION:-${CODEX_SESSION_ID:-$CLAUDE_CODE_SESSION_ID}}"
    client.model.play(Shell(session), Mcp("wakeline", "claim"), Say("The result"))
    ran = await client.run(*headless, cwd=worktree, stdin="Work")
    first = client.model.requests[0].text
    assert f"run: wakeline claim {item} --as codex" in first
    assert "wakeline/SKILL.md" in first or "Work from Wakeline's queue" in first
    claim = (await team.record(item)).work.claim
    assert claim.session in client.model.results[0].split(), client.model.results
    assert ran.out.strip() == "The result"
    assert not any("have not handed it off" in sent.text for sent in client.model.requests)

    await client.install("--undo", *where, cwd=worktree)
    client.model.play(Say("Alone"))
    ran = await client.run(headless[0], cwd=worktree, stdin="Work")
    assert ran.out.strip() == "Alone"
    assert not re.search(r"wakeline(?!_[A-Z])|Wakeline|Open work", client.model.requests[-1].text)


@asynccontextmanager
async def terminal(client, prompt, cwd, **env):
    """An interactive session. It yields a function that types a line."""
    ours, theirs = pty.openpty()
    screen = bytearray()
    termios.tcsetwinsize(theirs, (40, 120))

    def answer():
        screen.extend(shown := os.read(ours, 65536))
        if b"\x1b[6n" in shown:  # Where is the cursor?
            os.write(ours, b"\x1b[1;1R")

    async def enter(line):
        os.write(ours, f"\x1b[200~{line}\x1b[201~\r".encode())

    asyncio.get_running_loop().add_reader(ours, answer)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    env = client.env | {"TERM": "xterm"} | env
    process = await asyncio.create_subprocess_exec(
        client.name, prompt, cwd=cwd, env=env, start_new_session=True, **pipes
    )
    try:
        yield enter
    finally:
        kill_tree(process.pid)
        await process.wait()
        asyncio.get_running_loop().remove_reader(ours)
        os.close(ours)
        print(re.sub(r"(\x1b\[[0-9;?>]*\w|\s)+", " ", screen.decode(errors="replace"))[-1500:])
        os.close(theirs)


async def hears(client, words):
    async def heard():
        return any(words in sent.text for sent in client.model.requests)

    await eventually(heard, 60)


async def claim_and_stop(sent):
    if sent.prompt.strip().endswith("Take a task") and "User prompt:" not in sent.prompt:
        yield Mcp("wakeline", "claim")
    yield Say("That is all")


@pytest.mark.parametrize("client", [Codex], indirect=True)
async def test_two_terminals_are_two_actors_and_a_claim_blocks_the_stop(team, client, worktree):
    item = await task(team)
    assert "Codex skips the hooks" in await client.install(cwd=worktree)
    assert "Codex trusts the hooks" in await client.install("--trust", cwd=worktree)
    allow_tools(client.home)
    client.model.script = claim_and_stop
    async with terminal(client, "Hello", worktree, WAKELINE_ACTOR="droid", GH_TOKEN="droid[bot]"):
        await hears(client, "Open work for droid")
        async with terminal(client, "Take a task", worktree, WAKELINE_ACTOR="codex"):
            await hears(client, f'wakeline handoff {item} done "SUMMARY" --as codex')
    assert (await team.record(item)).work.claim.actor == "codex"


@pytest.mark.parametrize("client", [Claude], indirect=True)
async def test_a_claim_blocks_the_stop_of_a_session_that_was_cleared(team, client, worktree):
    item, trusted = await task(team), {"hasTrustDialogAccepted": True}
    projects = {str(worktree.with_name("app")): trusted}
    client.write(".claude.json", json.dumps({"hasCompletedOnboarding": True, "projects": projects}))
    allowed = {"permissions": {"allow": ["mcp__wakeline"]}}
    client.write(".claude/settings.json", json.dumps(allowed))
    await client.install(cwd=worktree)
    client.model.script = claim_and_stop
    async with terminal(client, "Hello", worktree) as enter:
        await hears(client, "Open work for codex")
        await enter("/clear")

        async def cleared():
            return any(client.home.glob(".local/state/wakeline/open-work-claude-*"))

        await eventually(cleared, 60)
        await enter("Take a task")
        await hears(client, f"You hold {item}")
