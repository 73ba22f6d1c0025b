"""`wakeline audit`, as a real process with a personal token."""

import json

import pytest

from tests.report.test_report import stall, text


async def test_it_needs_no_app_and_writes_nothing(github, tmp_path):
    title = "[red]\x1b[2Jask @team | now"
    stalled = await github.dev.open_issue(title)
    await github.dev.open_issue(labels=["next:qa", "wake:2w"])
    await github.advance(days=2)
    github.sandbox.requests.clear()
    ran = await github.run("audit", "Acme/App", cwd=tmp_path, token="visitor")
    assert (ran.code, ran.err) == (1, "")
    assert f"#{stalled.number} [red]ask @team | now" in ran.out and "\x1b" not in ran.out
    assert "no-owner since" in ran.out and "/next me" in ran.out
    assert ran.out.endswith("1 stall in acme/app, among 2 open items.\n")
    assert not any(request.is_write for request in github.sandbox.requests)


async def test_it_agrees_with_the_report_and_leaves_the_report_out(world, tmp_path):
    root = await stall(world)
    waiter = await world.dev.open_issue()
    await world.dev.comment(waiter, f"/park #{root.number}")
    await world.set_policy("operaters: [lead]\n")
    await world.advance(days=2)
    ran = await world.run("audit", "acme/app", "--json", cwd=tmp_path)
    policy, owner = json.loads(ran.out)["findings"]
    assert (policy["item"], policy["code"]) == ("acme/app", "bad-policy")
    assert (owner["item"], owner["code"], owner["mend"]) == (str(root), "no-owner", "/next me")
    assert owner["holds_up"] == [str(waiter)]
    ran = await world.run("audit", "acme/app", "--markdown", cwd=tmp_path)
    assert "no-owner" in ran.out and (await text(world)).startswith(ran.out)


async def test_a_long_clean_run_shows_progress_on_stderr_and_exits_with_0(github, tmp_path):
    await github.control("issues", repo="acme/app", count=510)
    ran = await github.run("audit", "acme/app", "--json", cwd=tmp_path)
    assert (ran.code, ran.err) == (0, "Read 500 of 510 open items.\n")
    assert json.loads(ran.out) == {"repo": "acme/app", "open": 510, "findings": [], "unread": []}


@pytest.mark.parametrize(
    ("repo", "token", "advice"),
    [("acme/nope", "lead", "Check the name"), ("acme/app", "wrong", "token")],
)
async def test_a_wrong_token_or_repository_is_one_line(github, tmp_path, repo, token, advice):
    ran = await github.run("audit", repo, cwd=tmp_path, token=token)
    [line] = ran.err.splitlines()
    assert (ran.code, ran.out) == (1, "") and advice in line


async def test_the_apps_own_label_writes_are_not_taken_for_moves(world, tmp_path):
    issue = await world.dev.open_issue()
    await world.dev.comment(issue, "/park 2w")
    await world.settle()
    await world.dev.unlabel(issue, "next:dev")
    await world.advance(minutes=16)
    ran = await world.run("audit", "acme/app", "--json", cwd=tmp_path)
    assert [finding["code"] for finding in json.loads(ran.out)["findings"]] == ["no-owner"]
