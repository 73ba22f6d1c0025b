"""`wakeline audit`, as a real process with a personal token."""

import json

import pytest

from bot.client.connection import personal_cache
from bot.config.settings import Settings
from bot.github import GitHub
from bot.reading.stalls import audit_of
from tests.scenarios.report.test_report import stall, text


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


async def test_it_counts_items_from_before_the_installation_apart(github, tmp_path):
    old = await github.dev.open_issue()
    now = (await github.control("clock", advance=3 * 86400))["now"]
    await github.control("installations", account="acme", created_at=now)
    await github.start()
    new = await github.dev.open_issue()
    await github.advance(days=2)
    out = (await github.run("audit", "acme/app", cwd=tmp_path)).out
    assert (
        out.index("1 item from before") < out.index(f"#{old.number}") < out.index(f"#{new.number}")
    )
    assert out.endswith(
        "1 stall in acme/app, among 2 open items. Not counted: 1 from before Wakeline.\n"
    )
    ran = await github.run("audit", "acme/app", "--markdown", cwd=tmp_path)
    assert "1 item from before" in ran.out and (await text(github)).startswith(ran.out)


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


async def audited(world, token):
    settings = Settings.of({"GITHUB_API_URL": world.sandbox.url, "GH_TOKEN": token})
    async with GitHub(settings) as github:
        found = await audit_of(personal_cache(settings, github), "acme/app", lambda *_: None)
    return [(row.item and row.item.ref.number, row.finding.code) for row in found.rows]


async def test_a_token_that_cannot_see_roles_finds_the_same_late_owners(world):
    late = await world.dev.open_issue(labels=["next:qa", "wake:now"])
    await world.dev.open_issue(labels=["next:visitor", "wake:now"])
    await world.settle()
    await world.stop()
    cardless = await world.dev.open_issue(labels=["next:qa", "wake:4h"])
    await world.advance(days=2)
    expected = [(late.number, "overdue"), (cardless.number, "overdue")]
    assert await audited(world, "visitor") == await audited(world, "lead") == expected


async def test_a_branch_whose_rules_are_hidden_is_not_called_ungated(github):
    await github.control("faults", hidden=["Ref.rules"])
    await github.start()
    await github.dev.open_issue(labels=["next:qa", "wake:someday"])
    await github.advance(days=3)
    [report] = await github.reports()
    assert "ungated" not in report["body"]
    assert "ungated" not in dict(map(reversed, await audited(github, "dev")))


async def test_a_branch_is_ungated_only_where_the_app_runs(github):
    await github.control("ruleset", repo="acme/app", rules=[])
    await github.advance(days=2)
    assert await audited(github, "dev") == []
    await github.start()
    await github.advance(minutes=1)
    assert await audited(github, "dev") == [(None, "ungated")]
    await github.set_policy("gate: advisory\n")
    assert await audited(github, "dev") == []
