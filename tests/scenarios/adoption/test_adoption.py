"""What is decided or built stays open until it is shown to be in use."""

import pytest

from bot.demo.people import Item
from tests.scenarios.claims.steps import refusal
from tests.scenarios.requests.steps import requests_in
from tests.world import AGENTS

MAIN = Item("acme/app", 0, "main")
POLICY = AGENTS + "paths: {decisions: [docs/adr]}\n"
ADR = "docs/adr/0007-queue.md"
DASHBOARD = "https://grafana.example/d/queue?from=now-1h"


async def decisions(world):
    return await requests_in(world, label="type:decision")


async def merged_task(world, body="### Consumers\nThe billing job"):
    task = await world.dev.open_issue(body=body, labels=["next:dev", "wake:3d"])
    pull = await world.dev.open_pull(body=f"Closes #{task.number}")
    await world.control("ruleset", repo="acme/app", rules=[])
    await world.settle()
    await world.lead.merge(pull)
    return task, pull


async def test_a_merged_file_opens_one_issue_with_its_workstreams(world):
    await world.set_policy(POLICY)
    api, client = await world.dev.open_issue(), await world.dev.open_issue(repo="acme/lib")
    text = (
        "\ufeff---\r\nstatus: accepted\r\n---\r\n# Use one queue, @qa\r\n\r\n## Workstreams\r\n"
        f"- API, ask @qa: #{api.number}\r\n- Client: {client}\r\n\r\n## Revisit\r\n12w\r\n"
    )
    others = {"docs/adr/README.md": "Index", "docs/adr/img/q.png": "x", "docs/adrift.md": "x"}
    await world.lead.push(MAIN, {ADR: text} | others)
    [decision] = await decisions(world)
    assert (await world.issue(decision))["title"] == "Decision: Use one queue, @\u200bqa"
    assert await world.labels(decision) == {
        *("type:decision", "state:adopting", "next:operator", "wake:now")
    }
    assert f"{client} is open" in await world.card(decision)
    assert "To be revisited on" in await world.card(decision)
    await world.advance(minutes=20)
    assert await world.codes(decision) == set()

    await world.dev.edit(client, state="closed", state_reason="not_planned")
    await world.advance(minutes=20)
    [finding] = await world.findings(decision)
    assert (finding.code, f"`{client}` was cancelled" in finding.what) == ("unadopted", True)


async def test_lost_webhooks_restarts_edits_and_renames_leave_one_issue(world):
    await world.set_policy(POLICY)
    await world.faults(webhooks_lost=1)
    await world.lead.push(MAIN, {ADR: "One queue"})
    await world.sweep()
    [decision] = await decisions(world)
    await world.lead.edit(decision, body="### Workstreams\n- Nothing yet")
    await world.lead.push(MAIN, {ADR: "One queue, amended"})
    await world.lead.push(MAIN, {ADR: None, "docs/adr/old/7.md": "One queue, amended"})
    await world.sweep()
    await world.lead.comment(decision, "/close superseded")
    await world.sweep()
    await world.advance(days=10)
    await world.restart()
    assert await decisions(world) == [decision]


async def test_files_from_before_the_installation_open_nothing(github):
    await github.lead.push(MAIN, {".github/wakeline.yml": POLICY, "docs/adr/1.md": "# Old"})
    now = (await github.control("clock", advance=3600))["now"]
    await github.control("installations", account="acme", created_at=now)
    await github.control("clock", advance=3600)
    await github.lead.push(MAIN, {"docs/adr/1.md": "# Old, amended", "docs/adr/2.md": "# New"})
    assert await github.sweep_once() == []
    [decision] = await decisions(github)
    assert (await github.issue(decision))["title"] == "Decision: New"


async def test_an_idle_sweep_asks_nothing_about_decisions(world):
    await world.set_policy(POLICY)
    async with world.counting() as requests:
        await world.sweep()
    assert [request.operation for request in requests] == ["Repository"] * 2


async def test_a_closing_keyword_does_not_end_a_task_with_consumers(world):
    task, pull = await merged_task(world)
    assert await world.labels(task) == {"state:adopting", "next:dev", "wake:now"}
    assert (await world.issue(task))["state"] == "open"
    assert f"Implementation: pull request `#{pull.number}`" in await world.card(task)

    for stage in ("activation", "outcome"):
        await world.dev.comment(task, f"/evidence {stage} {DASHBOARD}")
    await world.advance(days=2)
    assert "state:adopting" in await world.labels(task)
    assert await world.codes(task) == {"unadopted"}

    run = await world.control("workflow-run", repo="acme/lib", conclusion="success")
    await world.dev.comment(task, f"/evidence Behaviour {run['html_url']}")
    assert await world.labels(task) == {"state:done"}
    assert (await world.issue(task))["state"] == "closed"


@pytest.mark.parametrize("link", ["Closes", "See"])
async def test_a_claimed_task_follows_its_pull_request_into_adopting(team, link):
    body = "### Goal\nA queue\n\n### Acceptance\nIt drains\n\n### Consumers\nThe billing job"
    task = await team.dev.open_issue(body=body, labels=["state:ready", "next:backend"])
    await team.codex.comment(task, "/claim")
    pull = await team.codex.open_pull(body=f"{link} #{task.number}")
    await team.codex.comment(task, f"/handoff done #{pull.number}")
    await team.qa.review(pull)
    await team.settle()
    await team.lead.merge(pull)
    assert {"state:adopting", "wake:now"} < await team.labels(task)
    assert (await team.issue(task))["state"] == "open"
    assert f"Implementation: pull request `#{pull.number}`" in await team.card(task)
    assert "cannot stand in" in await refusal(team, team.codex, task, f"/evidence behavior {pull}")


async def test_the_pull_request_that_merged_a_decision_shows_no_behavior(world):
    await world.set_policy(POLICY)
    pull = await world.dev.open_pull(files={ADR: "# Use one queue"})
    await world.settle()
    await world.lead.merge(pull)
    [decision] = await decisions(world)
    line = f"/evidence behavior {pull}"
    assert "cannot stand in" in await refusal(world, world.dev, decision, line)
