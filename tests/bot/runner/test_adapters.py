"""The adapters, on lines shaped like the real clients'. tests/clients runs those."""

import json
import shlex
import time
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from bot.runner.agent import Assignment
from bot.runner.clients.codex import reset_in
from bot.runner.clients.headless import ADAPTERS, Headless
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.runs.model import Usage

COUNTS = {
    "input_tokens": 5,
    "cache_creation_input_tokens": 2,
    "cache_read_input_tokens": 90,
    "output_tokens": 3,
}
USED = Usage(seconds=4, input_tokens=7, output_tokens=3, cached_tokens=90)
THREAD = {"type": "thread.started", "thread_id": "s1"}
UNAPPROVED = "ERROR file change approval is not supported in exec"
PUBLISH, WHY = "mcp__wakeline__publish", "mcp__wakeline__why"
APPROVE = "-c mcp_servers.wakeline.default_tools_approval_mode=approve"


def init(mode="default"):
    return {"type": "system", "subtype": "init", "session_id": "s1", "permissionMode": mode}


def result(**more):
    return {"type": "result", "session_id": "s1", "duration_ms": 4200, "usage": COUNTS, **more}


def denied(tool, file="/work/a.py", **more):
    given = {"command": "secret", "file_path": file}
    return result(permission_denials=[{"tool_name": tool, "tool_input": given}], **more)


def used(tool, is_error=False):
    use = {"type": "tool_use", "id": "c1", "name": tool, "input": {"file_path": "/work/b.py"}}
    outcome = {"type": "tool_result", "tool_use_id": "c1", "is_error": is_error}
    return {"type": "user", "message": {"content": [use, outcome]}}


def limit(status, at=2 * 10**9):
    return {
        "type": "rate_limit_event",
        "rate_limit_info": {"status": status, "resetsAt": at},
    }


def call(error, server="wakeline", tool="publish"):
    how = {"status": "failed", "error": {"message": error}} if error else {"status": "completed"}
    return {"type": "item.completed", "item": {"server": server, "tool": tool, **how}}


def edit(status, file="/work/a.py"):
    return {"type": "item.completed", "item": {"changes": [{"path": file}], "status": status}}


def said(text):
    return {"type": "item.completed", "item": {"type": "agent_message", "text": text}}


def failed(message):
    return {"type": "turn.failed", "error": {"message": message}}


def completed(turns):
    usage = {"input_tokens": 100 * turns, "cached_input_tokens": 90 * turns, "output_tokens": turns}
    return {"type": "turn.completed", "usage": usage}


def lines(events):
    return [f"{it if isinstance(it, str) else json.dumps(it)}\n" for it in events]


@pytest.mark.parametrize(
    ("client", "events", "trouble"),
    [
        ("claude", [init(), limit("allowed_warning"), result()], None),
        ("claude", [init(), limit("rejected"), result()], None),  # on paid overage
        ("claude", [init(), limit("rejected"), result(is_error=True)], "limit"),
        ("claude", [init(), result(is_error=True, api_error="usage_limit_reached")], "limit"),
        ("claude", [init(), result(is_error=True, api_error_status=429)], None),
        ("claude", [init(), result(is_error=True, api_error="no_credential")], "login"),
        ("claude", [init(), result(is_error=True, api_error_status=401)], "login"),
        ("claude", [init(), denied("Write")], "permissions"),
        ("claude", [init("acceptEdits"), denied("mcp__wakeline__publish")], "permissions"),
        ("claude", [init("acceptEdits"), denied("Write")], None),
        ("claude", [init("bypassPermissions"), denied("Write")], None),
        ("claude", [init(), denied("Write", "/tmp/notes")], None),
        ("claude", [init(), used("Edit"), denied("Write")], None),
        ("claude", [init(), used(PUBLISH), denied("Write")], None),
        ("claude", [init(), used(PUBLISH, is_error=True), denied("Write")], "permissions"),
        ("claude", [init(), used("Edit"), denied(WHY)], "permissions"),
        ("claude", [init(), used(PUBLISH), denied(WHY)], None),
        ("claude", [init(), used(WHY), denied(PUBLISH)], "permissions"),
        ("claude", [init(), denied("Bash")], None),
        ("claude", ["a warning", "[1]", init(), '{"type": "assist'], None),
        ("codex", [THREAD, call(None), completed(1)], None),
        ("codex", [THREAD, call("cancelled: interactive approval is unavailable")], "permissions"),
        ("codex", [THREAD, call("requires approval, but the policy is never")], "permissions"),
        ("codex", [THREAD, call("requires approval", server="other")], None),
        ("codex", [THREAD, call(None), call("requires approval", tool="why")], None),
        ("codex", [THREAD, UNAPPROVED, edit("failed")], "permissions"),
        ("codex", [THREAD, UNAPPROVED, edit("failed", "/home/me/.bashrc")], None),
        ("codex", [THREAD, UNAPPROVED, edit("failed"), edit("completed")], None),
        ("codex", [THREAD, edit("failed")], None),
        ("codex", [THREAD, "ERROR writing is blocked by read-only sandbox"], "permissions"),
        ("codex", [THREAD, said("You hit your usage limit, blocked by read-only sandbox")], None),
        ("codex", [THREAD, failed("You've hit your usage limit.")], "limit"),
        ("codex", [THREAD, failed("unexpected status 401 Unauthorized")], "login"),
        ("codex", [THREAD, failed("unexpected status 500")], None),
        ("droid", [result(result="Authentication failed is what the test prints")], None),
        ("droid", [result(is_error=True, result="Authentication failed. Log in")], "login"),
        (
            "droid",
            [
                result(
                    is_error=True, result="insufficient permission to proceed. Re-run with --auto"
                )
            ],
            "permissions",
        ),
    ],
)
def test_what_would_stop_any_task(client, events, trouble):
    transcript = ADAPTERS[client].read(lines(events), Path("/work"))
    assert (transcript.session, transcript.trouble) == ("s1", trouble)


@pytest.mark.parametrize(
    ("words", "at"),
    [
        ("Try again at Jan 2nd, 2027 12:00 PM.", "2027-01-02 17:01Z"),
        ("or try again at Jul 1st, 2027 12:36 AM.", "2027-07-01 04:37Z"),
        ("or try again at 6:47 PM.", "2026-12-31 23:48Z"),
        ("or try again at 11:59 PM.", "2027-01-01 05:00Z"),
        ("or try again at 25:61 PM.", None),
        ("or try again at Dec 31st, 9999 11:59 PM.", None),
        ("or try again at Feb 30th, 2027 6:47 PM.", None),
        ("or try again later.", None),
    ],
)
def test_when_codexs_limit_resets(words, at):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        found = reset_in(words, date(2026, 12, 31))
    time.tzset()
    assert found == (at and datetime.fromisoformat(at))


@pytest.mark.parametrize(
    ("client", "own", "fixed"),
    [
        (
            "claude",
            "--permission-mode plan --model x",
            "--model x --permission-mode acceptEdits --allowedTools mcp__wakeline",
        ),
        (
            "claude",
            "--allowedTools mcp__wakeline",
            "--allowedTools mcp__wakeline --permission-mode acceptEdits",
        ),
        ("codex", "-m x", f"-m x --sandbox workspace-write {APPROVE}"),
        ("codex", "-s read-only", f"-s workspace-write {APPROVE}"),
        ("codex", "--sandbox=danger-full-access", f"--sandbox=danger-full-access {APPROVE}"),
        ("codex", "--yolo", f"--yolo {APPROVE}"),
        ("droid", "--auto=low -m x", "-m x --auto high"),
    ],
)
def test_the_fix_keeps_the_users_own_arguments(client, own, fixed):
    assert ADAPTERS[client].allowing(own.split()) == fixed.split()


@pytest.fixture
def run(tmp_path, monkeypatch):
    """One run in the same worktree as the last. Gives its command, and its ending."""
    monkeypatch.setattr("shutil.which", lambda name: f"/bin/{name}")

    def once(client, *events, code=0, own="", actor="a"):
        agent = Headless(client, shlex.split(own), ["wakeline", "run", "--agent", client])
        log, notes = tmp_path / "log", tmp_path / "notes"
        task = Assignment(ItemRef("acme/app", 1), actor, "x", "ready", Path("/work"), log, notes)
        command = agent.command(task)
        log.write_text("".join(lines(events)))
        return command, agent.ending(task, code)

    return once


@pytest.mark.parametrize("client", ADAPTERS)
def test_no_argument_of_ours_permits_anything_or_holds_a_token(run, client, monkeypatch):
    for name in ("GH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "s3cret")
    command = " ".join(run(client)[0][1:]).lower()
    words = ("allow", "approv", "permission", "sandbox", "--auto", "s3cret", "oauth", "openai")
    assert [word for word in words if word in command] == []


@pytest.mark.parametrize(
    ("events", "code", "resumes", "is_forgotten"),
    [
        ([init(), result()], 0, True, False),
        ([init(), limit("rejected"), result(is_error=True)], 1, True, False),
        ([init()], -9, True, False),
        ([], -9, True, False),
        ([init(), result(is_error=True)], 1, False, False),
        ([init(), denied("Write")], 0, False, False),
        ([result(is_error=True), "No conversation found"], 1, False, True),
    ],
)
def test_whether_the_next_run_resumes(run, events, code, resumes, is_forgotten):
    run("claude", init(), result())
    command, ending = run("claude", *events, code=code)
    assert (command[-2:], ending.is_forgotten) == (["--resume", "s1"], is_forgotten)
    assert "s1" not in run("claude", actor="b")[0] + run("codex")[0]
    assert ("s1" in run("claude")[0]) == resumes


def test_usage_is_of_this_run_alone(run):
    assert [run("claude", init(), result())[1].report.usage for _ in range(2)] == [USED, USED]
    totals = (COUNTS, {name: 2 * count for name, count in COUNTS.items()}, COUNTS)
    assert [run("droid", result(usage=it))[1].report.usage for it in totals] == [USED] * 3
    runs = ([completed(1)], [failed("You hit your usage limit")], [completed(3)])
    assert [run("codex", THREAD, *events)[1].report.usage for events in runs] == [
        Usage(input_tokens=10, output_tokens=1, cached_tokens=90),
        None,
        Usage(input_tokens=20, output_tokens=2, cached_tokens=180),
    ]


@pytest.mark.parametrize(
    ("client", "events", "advice"),
    [
        ("claude", ["error: unknown option '--nope'"], "began no session"),
        ("claude", [init() | {"tools": ["Bash"]}, result()], "lacked Wakeline's tools"),
        ("claude", [init(), denied("Bash")], "--allowedTools 'Bash("),
        ("claude", [init(), result(usage="nope")], "cannot read"),
        ("codex", [THREAD, failed("Connection failed: nope")], "could not reach its model"),
    ],
)
def test_a_failure_names_its_likely_cause_and_none_of_the_log(run, client, events, advice):
    report = run(client, *events, code=1)[1].report
    assert (report.verb, advice in report.reason) == ("end", True)
    assert [word for word in ("nope", "secret") if word in report.reason] == []


def test_a_denied_command_is_not_blamed_for_the_models_error(run):
    _, ending = run("claude", init(), denied("Bash", is_error=True, api_error_status=500), code=1)
    assert (ending.report.reason, ending.remedy) == ("The agent exited with code 1.", "")


@pytest.mark.parametrize(
    ("given", "until"),
    [(2 * 10**9, datetime.fromtimestamp(2 * 10**9, UTC)), (2 * 10**12, None), ("soon", None)],
)
def test_a_limit_is_reported_with_its_reset(run, given, until):
    events = init(), limit("rejected", given), result(is_error=True)
    report = run("claude", *events, code=1)[1].report
    assert (report.verb, report.until) == ("limit", until)


def test_only_the_runners_own_output_repeats_the_users_arguments(run):
    _, ending = run("claude", init(), denied("Edit"), own="--settings 'my key'")
    assert "my key" not in ending.report.reason
    assert "start: wakeline run --agent claude -- --settings 'my key' --permission" in ending.remedy


def test_a_fix_that_is_there_already_is_not_offered_again(run):
    own = "--permission-mode acceptEdits --allowedTools mcp__wakeline"
    _, ending = run("claude", init(), denied("mcp__wakeline__publish"), own=own)
    assert "own settings" in ending.remedy


def test_an_unknown_client_is_refused():
    with pytest.raises(InputError, match="one of claude, codex, droid"):
        Headless("cursor", [], [])
