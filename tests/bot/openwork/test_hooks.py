"""The hooks, their state, and the two promises that they exist for."""

import json
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from bot.client.state_folder import state_folder
from bot.demo.people import Item
from bot.openwork import hooks, session, stopping
from bot.openwork.state import editing, read_state
from contracts.openwork.model import Memory, OpenItem, OpenWork, Unreachable
from handlers.openwork.view import CONTEXT_BYTES, context_text
from tests.bot.client.conftest import Desk
from tests.bot.openwork.conftest import said
from tests.world import ROOT

ORCHESTRATOR = """\
operators: [lead]
actors:
  hermes: {accounts: [dev], role: coordinator}
review: {reviewers: [qa]}
merge: {by: [hermes]}
"""


def python(code, *args):
    """In the scratch home, and with settings that lead nowhere."""
    env = {"HOME": str(state_folder().parents[2]), "PYTHONPATH": str(ROOT), "WAKELINE_ACTOR": "dev"}
    env |= {"WAKELINE_REPOS": "acme/app", "GITHUB_API_URL": "not an address"}
    return subprocess.Popen(
        [sys.executable, "-c", code, *args],
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


MAIN = "from bot.openwork.main import main; main()"


async def test_an_orchestrator_restarted_13_times_with_no_disk_misses_nothing(world, hook):
    await world.set_policy(ORCHESTRATOR)
    await world.control("repos", repo="far/away", installed=False)
    repos = ["acme/app"] * 12 + ["acme/lib"] * 3 + ["far/away"] * 2
    pulls = [await world.dev.open_pull(f"Change {n}", repo=repo) for n, repo in enumerate(repos)]
    blocker = await world.lead.open_issue()
    waits = {wake: await world.dev.open_issue() for wake in ("5h", "reply", str(blocker), "30d")}
    for wake, issue in waits.items():
        await world.dev.comment(issue, f"/park {wake}")
    fired = set()
    for restart in range(13):
        await world.advance(hours=1)
        if restart == 2:
            await world.qa.comment(waits["reply"], "Here you are")
        if restart == 8:
            await world.lead.edit(blocker, state="closed")
        if restart == 6:
            await world.restart()
        fired |= {
            wake for wake, at in (("reply", 2), ("5h", 4), (str(blocker), 8)) if at == restart
        }
        shutil.rmtree(state_folder(), ignore_errors=True)
        told = await hook("session-start", session_id=f"run-{restart}", source="startup")
        assert [item for item in (*pulls, *waits.values()) if f' {item} "' not in told] == []
        assert {wake for wake, issue in waits.items() if f"DUE {issue} " in told} == fired


async def test_three_pull_requests_left_unmerged_block_the_stop_once_each(world, hook, monkeypatch):
    await world.set_policy(ORCHESTRATOR)
    monkeypatch.setattr(stopping, "FRESH_FOR", 0)
    pulls = [await world.dev.open_pull() for _ in range(3)]
    await world.settle()
    await world.advance(minutes=1)
    for pull in pulls:
        await world.qa.review(pull)
        assert await world.check(pull) == "success"
    assert [await hook("stop"), await hook("stop")] == [None, None]
    await world.advance(hours=25)
    assert await hook("stop") is None
    assert await hook("stop", stop_hook_active=True) is None
    reason = await hook("stop")
    assert [reason.count(f"OVERDUE {pull} ") for pull in pulls] == [1, 1, 1]
    assert "has not been merged" in reason
    assert [await hook("stop"), await hook("stop")] == [None, None]
    await world.lead.merge(pulls[0])
    await world.dev.comment(pulls[1], "/park 2d")
    await world.advance(minutes=61)
    assert await hook("stop") is None  # It got the third back, and is late with it anew.
    reason = await hook("stop")
    assert [f" {pull} " in reason for pull in pulls] == [False, False, True]


async def test_a_stop_reads_what_was_saved_and_looks_again_before_it_blocks(world, hook):
    first, second = [await world.lead.open_issue(labels=["next:dev", "wake:now"]) for _ in range(2)]
    await world.advance(days=2)
    await hook("session-start")
    world.sandbox.requests.clear()
    assert await hook("stop") is None
    assert [request for request in world.sandbox.requests if request.who == "dev"] == []
    await world.dev.comment(first, "/own Look at it")
    reason = await hook("stop")
    assert (str(first) in reason, str(second) in reason) == (False, True)


async def test_while_github_is_silent_a_start_says_so_and_no_stop_blocks(world, hook, monkeypatch):
    issue = await world.lead.open_issue(labels=["next:dev", "wake:now"])
    await world.advance(days=2)
    await hook("session-start", session_id="a")
    await hook("stop")
    await world.faults(outage=True)
    with monkeypatch.context() as hurried:
        hurried.setattr(session, "PATIENCE", 0.2)
        assert (await hook("stop")).startswith("open-work may have missed overdue items.")
        hurried.setattr(stopping, "FRESH_FOR", 0)
        assert await hook("stop") is None
        told = await hook("session-start", session_id="b")
    assert "unknown" in told
    assert "Could not read GitHub search, acme/app" in told
    assert "Gone" not in told
    await world.recover()
    await world.lead.edit(issue, state="closed")
    for source in ("startup", "compact"):
        told = await hook("session-start", session_id="c", source=source)
        assert f"Gone since the last session: {issue}." in told


async def test_the_real_hooks_answer_in_the_agents_format(world, tmp_path):
    issue = await world.lead.open_issue(labels=["next:dev", "wake:now"])
    await world.advance(days=2)
    calls = ("session-start", "stop", "stop")
    start, quiet, block = [
        await Desk(world, "dev").run("hook", name, cwd=tmp_path, stdin="{}") for name in calls
    ]
    assert (start.code, quiet, block.code) == (0, (0, "", ""), 0)
    output = json.loads(start.out)["hookSpecificOutput"]
    assert output["hookEventName"] == "SessionStart"
    assert str(issue) in output["additionalContext"]
    assert json.loads(block.out).keys() == {"decision", "reason"}


async def test_memory_is_served_from_any_depth(world, hook):
    await world.set_policy("paths: {memory: [notes]}")
    await world.lead.push(Item("acme/app", 0, "main"), {"notes/a/b/c/d/e/f.md": "Deep down"})
    assert "Deep down" in await hook("session-start")


@pytest.mark.parametrize(
    ("args", "stdin"),
    [
        ("hook stop", b""),
        ("hook stop", b"\xff[1"),
        ("hook stop", b"[" * 100_000),
        ("hook stop --nonsense", b"{}"),
        ("--as x hook", b"{}"),
    ],
    ids=["empty", "binary", "nested", "bad-flag", "no-name"],
)
def test_a_hook_that_is_called_wrongly_exits_0_and_blocks_nothing(args, stdin):
    process = python(MAIN, *args.split())
    assert (process.communicate(stdin)[0], process.returncode) == (b"", 0)


@pytest.mark.parametrize("name", hooks.HOOKS)
@pytest.mark.parametrize(
    ("work", "why"),
    [
        ("raise TimeoutError", "TimeoutError"),
        ("os.kill(os.getpid(), 9)", "killed"),
        ("sum(range(10**12))", "gave up after 1 seconds"),  # It never lets go of the interpreter.
    ],
)
def test_a_hook_that_gives_up_says_so(name, work, why):
    code = f"import os, bot.openwork.hooks as hooks\ndef work(_): {work}\n"
    code += f"hooks.HOOKS[{name!r}] = work\nhooks.TIME_LIMIT = {1 if 'sum' in work else 60}\n"
    process = python(code + MAIN, "hook", name)
    output = json.loads(process.communicate(b"{}", timeout=90)[0])
    assert (process.returncode, "decision" in output) == (0, False)
    assert said(output).startswith("open-work could not")
    assert why in said(output)


@pytest.mark.parametrize("name", hooks.HOOKS)
def test_a_hook_names_a_wrong_setting(name):
    assert "GITHUB_API_URL" in said(json.loads(python(MAIN, "hook", name).communicate(b"{}")[0]))


def test_a_hook_whose_input_never_ends_exits_0():
    code = f"import bot.openwork.hooks as hooks; hooks.TIME_LIMIT = 0.1; {MAIN}"
    with python(code, "hook", "stop") as process:
        assert process.wait(60) == 0


def test_a_later_release_s_state_is_written_back(tmp_path):
    (path := tmp_path / "state.json").write_text('{"version": 1, "later": [1]}')
    with editing(path):
        pass
    assert json.loads(path.read_text())["later"] == [1]


def test_a_quick_stop_imports_nothing_heavy():
    save = """
import time
from bot.openwork.state import Scope, editing
with editing(Scope().path) as state:
    state.tried_at = time.time()
"""
    python(save).communicate()
    code = """
import sys
before = set(sys.modules)
from bot.openwork.main import Scope, run_hook
from bot.openwork import hooks
assert hooks.stop(Scope()) is None
print(*set(sys.modules) - before)
"""
    loaded = python(code).communicate(b"{}")[0].decode().split()
    ours = {name for name in loaded if name.partition(".")[0] not in sys.stdlib_module_names}
    assert ours == {
        "bot",
        "bot.client",
        "bot.client.coding_agent",
        "bot.client.state_folder",
        "bot.config",
        "bot.config.files",
        "bot.openwork",
        *(f"bot.openwork.{n}" for n in ("main", "hooks", "state", "time_limit")),
        *(f"bot.openwork.{n}" for n in ("stopping", "headless")),
    }
    assert "asyncio" not in loaded


def test_agents_at_once_lose_no_update(tmp_path):
    code = """
import pathlib, sys
from bot.openwork.state import editing
for _ in range(25):
    with editing(pathlib.Path(sys.argv[1])) as state:
        state.tried_at += 1
"""
    for process in [python(code, tmp_path / "state.json") for _ in range(6)]:
        process.communicate()
    assert read_state(tmp_path / "state.json").tried_at == 150


@pytest.mark.parametrize(
    "text", ["", "{", "[]", '{"version": 2, "tried_at": 5}', '{"version": 1, "noticed": 3}']
)
def test_a_damaged_state_is_an_empty_one(tmp_path, text):
    (path := tmp_path / "state.json").write_text(text)
    with editing(path) as state:
        assert (state.tried_at, state.shown) == (0, None)
        state.tried_at = now = time.time()
    assert read_state(path).tried_at == now


def test_a_state_of_the_first_format_is_read():
    state = read_state(ROOT / "tests/formats/open-work-state-1.json")
    assert (state.shown, state.blocked_at) == (["acme/app#1"], {"acme/app#1": 1800000000})


def test_the_context_fits_and_says_what_it_left_out():
    title = '界"\n' * 100
    items = [
        OpenItem(
            item=f"acme/app#{n}", title=title, url="", reasons=("turn",), status="due", new=True
        )
        for n in range(500)
    ]
    down = [Unreachable(source=f"acme/{'r' * 90}{n}", why=f"{n}界" * 500) for n in range(40)]
    gone = [f"acme/{'r' * 99}#{n}" for n in range(99)]
    work = OpenWork(actor="a", at=datetime.now(UTC), items=items, gone=gone, unreachable=down)
    memory = [Memory(name="big.md", text="界" * 4000), Memory(name="rules.md", text="Rule. " * 300)]
    text = context_text(work, memory)
    assert CONTEXT_BYTES / 2 < len(text.encode()) <= CONTEXT_BYTES
    assert f"Left out: {500 - text.count('DUE (new)')} due." in text
    assert "the memory in big.md." in text
    assert text.count("Rule.") == 300
    assert 'DUE (new) acme/app#0 "界\\" 界' in text
