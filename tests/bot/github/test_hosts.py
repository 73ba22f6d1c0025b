"""Servers and networks that differ from github.com."""

import pytest

from bot.config.manifest import load_manifest
from bot.github.nodes import rest_account
from tests.bot.cli.test_claim import task
from tests.bot.web.test_setup import confirmed_on_github, page  # noqa: F401


async def test_a_server_without_dependencies_is_asked_for_them_once(world, tmp_path):
    async with world.outage():
        await world.control("faults", enterprise_version="3.18.0")
        first = await world.dev.open_issue()
        issue = await world.dev.open_issue(labels=["next:qa", "wake:now"])
    async with world.counting() as requests:
        await world.dev.comment(issue, "Noted")
    assert [each.operation for each in requests] == ["Item"]
    await world.qa.comment(issue, f"/park #{first.number}")
    assert "wake:blockers" in await world.labels(issue)
    await world.dev.edit(first, state="closed")
    assert "wake:now" in await world.labels(issue)
    work = await world.run("--repo", issue.repo, cwd=tmp_path, token="qa", module="bot.openwork")
    assert (work.err, f"#{issue.number}" in work.out) == ("", True)


@pytest.mark.parametrize(("version", "has_them"), [("3.18.2", False), ("3.19.0", True)])
async def test_setup_asks_only_for_events_that_the_server_has(page, version, has_them):  # noqa: F811
    page.sandbox.world.faults.merge({"enterprise_version": version})
    await confirmed_on_github(page, url="https://wakeline.example.com")
    events = set(page.sandbox.world.apps[-1].events)
    lacking = set() if has_them else {"issue_dependencies", "sub_issues"}
    assert events == set(load_manifest()["default_events"]) - lacking


async def test_doctor_passes_a_server_without_dependencies(github, patient):
    await github.control("faults", enterprise_version="3.18.0")
    github.sandbox.world.app.events.remove("issue_dependencies")
    github.sandbox.webhook_url = f"{github.sandbox.url}/webhook"
    ran = await patient.run("acme/app")
    assert ran.code == 0, ran.out
    assert "no issue dependencies" in ran.out


async def test_doctor_names_an_account_that_the_app_does_not_serve(github, patient):
    await github.control("repos", repo="stranger/app")
    assert "WAKELINE_ACCOUNTS" in (await patient.problems("stranger/app"))["installation"]


async def test_a_host_that_blocks_graphql_is_named_as_the_cause(world, run):
    issue = await world.dev.open_issue()
    await world.faults(graphql_blocked=True)
    ran = await run("why", str(issue))
    assert ran.code != 0
    assert "GraphQL API, which is blocked from here" in ran.err
    assert "permission" not in ran.err


@pytest.mark.parametrize(
    ("user", "account"),
    [
        ({"login": "Copilot", "id": 198982749}, "copilot-swe-agent[bot]"),
        ({"login": "Copilot", "id": 7}, "copilot"),
        ({"login": "Codex[bot]", "id": 8}, "codex[bot]"),
        (None, None),
    ],
)
def test_a_rest_user_is_the_account_that_graphql_names(user, account):
    assert rest_account(user) == account


async def test_copilots_push_renews_its_lease(world):
    await world.control("accounts", login="copilot-swe-agent[bot]")
    await world.set_policy(
        'actors: {pilot: {accounts: ["copilot-swe-agent[bot]"], lanes: [backend]}}'
    )
    copilot, issue = world.person("copilot-swe-agent[bot]"), await task(world)
    await copilot.comment(issue, "/claim lease=1h")
    await world.advance(minutes=50)
    pull = await copilot.open_pull(body=f"Closes #{issue.number}")
    assert (await world.issue(pull))["user"]["login"] == "Copilot"
    await world.advance(minutes=20)
    assert {"next:pilot", "wake:lease"} <= await world.labels(issue)
