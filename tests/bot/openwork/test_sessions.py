"""The hooks, by who the session is, where it works and who is watching it."""

import json
import subprocess

import pytest

from bot.client.lines import command_line
from bot.config.settings import Settings
from bot.openwork import headless, hooks
from bot.openwork.state import Scope
from bot.runner.process_tree import MARK
from tests.bot.cli.test_claim import task
from tests.bot.openwork.test_hooks import MAIN, python
from tests.world import AGENTS


@pytest.mark.parametrize(
    ("variable", "given", "session"),
    [
        ("CLAUDE_CODE_SESSION_ID", {}, "own"),
        ("CODEX_SESSION_ID", {}, "own"),
        ("CODEX_SESSION_ID", {"WAKELINE_SESSION": "named"}, "named"),
    ],
)
def test_a_command_is_of_its_coding_agents_session(monkeypatch, variable, given, session):
    monkeypatch.setenv(variable, "own")
    assert command_line("claim", (), {}, Settings.of(given)).options == {"session": session}


async def test_a_claim_with_no_handoff_blocks_its_own_session_once(
    world,
    hook,
    monkeypatch,
    tmp_path,
):
    await world.set_policy(AGENTS)
    monkeypatch.setenv("GH_TOKEN", "codex[bot]")
    item, env = await task(world), {"CODEX_SESSION_ID": "a"}
    told = await hook("session-start", session_id="a")
    assert f"run: wakeline claim {item} --as codex" in told
    assert "Add --as codex to every command." in told
    await world.run("claim", str(item), cwd=tmp_path, token="codex[bot]", env=env)
    assert await hook("stop", session_id="b") is None
    with monkeypatch.context() as unattended:
        unattended.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
        assert await hook("stop", session_id="a") is None
    assert f'handoff {item} done "SUMMARY" --as codex' in await hook("stop", session_id="a")
    assert await hook("stop", session_id="a") is None
    await world.codex.comment(item, "/ask operator Which colour?")
    await world.advance(minutes=61)
    await hook("session-start")
    assert await hook("stop", session_id="a") is None


async def test_with_no_actor_it_leaves_a_persons_decisions_to_them(world, hook):
    await world.set_policy("operators: [dev]\nreview: {reviewers: [qa]}")
    pull = await world.dev.open_pull()
    await world.advance(minutes=1)
    await world.qa.review(pull)
    assert await world.check(pull) == "success"
    await world.advance(days=3)
    told = await hook("session-start")
    assert f"OVERDUE {pull} " in told
    assert ("gh pr merge" in told, "Only dev decides this." in told) == (False, True)
    assert [await hook("stop"), await hook("stop")] == [None, None]


def test_an_actor_has_one_state_in_all_worktrees_and_clones(tmp_path, monkeypatch):
    script = """
        clone() { git init -q $1; git -C $1 remote add origin $2; echo PORT=$RANDOM > $1/.env; }
        clone a https://github.com/acme/app; clone b git@github.com:acme/app.git
        clone other https://github.com/acme/lib
        git -C a -c user.name=a -c user.email=a@b commit -q --allow-empty -m Start
        git -C a worktree add -q ../tree; mkdir tree/deep
    """
    subprocess.run(["bash", "-ec", script], check=True)
    monkeypatch.delenv("WAKELINE_REPOS", raising=False)

    def path_in(folder):
        monkeypatch.chdir(tmp_path / folder)
        return Scope("codex").path

    assert path_in("a") == path_in("tree/deep") == path_in("b") != path_in("other")


@pytest.mark.parametrize(
    ("caller", "unwatched"),
    [
        ("/opt/codex exec --json", True),
        ("codex -m big e", True),
        ("codex resume", False),
        ("codex app-server --managed-daemon", False),
        ("droid exec --auto high", True),
        ("droid exec --input-format stream-jsonrpc", False),
        ("claude exec", False),
        ("", False),
    ],
)
def test_a_headless_run_is_told_by_its_arguments(monkeypatch, caller, unwatched):
    monkeypatch.setattr(headless, "_caller", caller.split)
    assert headless.is_headless() == unwatched


@pytest.mark.parametrize("name", hooks.HOOKS)
def test_in_a_runners_run_a_hook_says_nothing(name):
    process = python(f"import os; os.environ[{MARK!r}] = '1'; {MAIN}", "hook", name)
    assert (process.communicate(json.dumps({}).encode())[0], process.returncode) == (b"", 0)
