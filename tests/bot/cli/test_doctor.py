import asyncio
import json
from types import SimpleNamespace

import pytest

from bot.doctor import probes
from bot.doctor.registration import check_deliveries
from bot.doctor.repository import check_rules
from bot.github import all_documents
from bot.github.branch_rules import gate_of
from contracts.policy.model import POLICY_PATH, Policy
from tests.bot.web.deliveries import Listener, app_for


class Patient:
    """The sandbox, and the doctor pointed at it."""

    def __init__(self, github, wakeline):
        self.sandbox, self._wakeline = github.sandbox, wakeline
        self.change, self.set_policy = github.control, github.set_policy

    async def run(self, *args):
        await self.sandbox.delivered()
        return await asyncio.to_thread(self._wakeline, "doctor", *args)

    async def problems(self, repo="acme/app"):
        """The text of each problem, by check."""
        ran = await self.run(repo, "--json")
        found = [each for each in json.loads(ran.out)["checks"] if each["status"] == "problem"]
        assert ran.code == bool(found)
        return {each["check"]: f"{each['message']} {each['fix']}" for each in found}


@pytest.fixture
def patient(github, wakeline, monkeypatch):
    for name, value in github.env.items():
        monkeypatch.setenv(name, value)
    return Patient(github, wakeline)


@pytest.fixture
async def receiver(patient, aiohttp_server):
    server = await aiohttp_server(app_for(Listener(), patient.sandbox.env["GITHUB_WEBHOOK_SECRET"]))
    patient.sandbox.webhook_url = str(server.make_url("/webhook"))


@pytest.mark.usefixtures("receiver")
async def test_a_sound_installation_passes_every_check(patient):
    await patient.set_policy("board: {org: acme, number: 1}")
    await patient.change("issues", repo="acme/app", count=1)
    ran = await patient.run("acme/app")
    assert (ran.code, ran.err) == (0, "")
    assert {line.split()[0] for line in ran.out.splitlines()} == {"ok"}, ran.out
    assert len(ran.out.splitlines()) == 11


async def test_channels_are_checked_and_never_shown(patient, monkeypatch):
    monkeypatch.setenv("WAKELINE_ANSWER_TOKEN", "dev=hunter2")
    monkeypatch.setenv("WAKELINE_TELEGRAM_TOKEN", "1:hunter2")
    monkeypatch.setenv("WAKELINE_TELEGRAM_CHATS", "qa=1")
    monkeypatch.setenv(
        "WAKELINE_CHANNELS", "operator=json://localhost/hunter2 laed=json://localhost"
    )
    told = (await patient.run("acme/app")).out
    assert "addresses of laed, operator." in told
    assert "no collaborator, actor or lane named laed." in told
    assert "No approval code can reach qa." in told
    assert "hunter2" not in told
    monkeypatch.setenv("WAKELINE_CHANNELS", "lead=nonesuch://secret")
    assert "cannot use address 1 of lead" in (await patient.problems())["channels"]


async def test_every_read_query_is_run_and_nothing_is_written(patient):
    """A KeyError here names a variable that needs a row in `probes.samples`."""
    await patient.set_policy("board: {org: acme, number: 1}")
    assert await patient.problems() == {}
    requests = patient.sandbox.requests
    queries = map(probes._operation, all_documents().values())
    assert {query.name.value for query in queries} <= {each.operation for each in requests}
    assert [each for each in requests if each.is_write and "access_tokens" not in each.path] == []


async def test_a_query_that_github_refuses_is_named(patient, monkeypatch):
    added = {"newer": "query Newer($repo: ID!) { node(id: $repo) { noSuchField } }"}
    monkeypatch.setattr(probes, "all_documents", lambda board: all_documents(board) | added)
    assert "`newer`" in (await patient.problems())["queries"]


@pytest.mark.parametrize("app_id", ["", "999999"])
async def test_missing_or_wrong_credentials(patient, monkeypatch, app_id):
    monkeypatch.setenv("GITHUB_APP_ID", app_id)
    assert "GITHUB_APP_ID" in (await patient.problems())["credentials"]


async def test_not_installed_or_suspended(patient):
    assert "/installations/new" in (await patient.problems("acme/other"))["installation"]
    await patient.change("installations", account="acme", suspended=True)
    assert "Unsuspend" in (await patient.problems())["installation"]


@pytest.mark.parametrize(
    ("granted", "said"),
    [({"checks": "read"}, "lacks `checks: write`"), ({"contents": "write"}, "could merge")],
)
async def test_too_little_or_too_much_permission(patient, granted, said):
    await patient.change("installations", account="acme", permissions=granted)
    assert said in (await patient.problems())["permissions"]


async def test_without_the_projects_permission_the_board_cannot_be_seen(patient):
    await patient.set_policy("board: {org: acme, number: 1}")
    await patient.change(
        "installations", account="acme", permissions={"organization_projects": None}
    )
    assert {"permissions", "board"} <= set(await patient.problems())


@pytest.mark.usefixtures("receiver")
async def test_a_missing_event_or_secret(patient, monkeypatch):
    patient.sandbox.world.app.events.remove("merge_group")
    assert "merge_group" in (await patient.problems())["events"]
    monkeypatch.delenv("GITHUB_WEBHOOK_SECRET")
    assert "GITHUB_WEBHOOK_SECRET" in (await patient.problems())["events"]


async def test_deliveries_refused_for_their_signature(patient, aiohttp_server):
    server = await aiohttp_server(app_for(Listener(), "another secret"))
    patient.sandbox.webhook_url = str(server.make_url("/webhook"))
    await patient.set_policy("version: 1")
    assert "GITHUB_WEBHOOK_SECRET" in (await patient.problems())["deliveries"]


def test_a_failure_in_the_past_is_a_warning_and_a_redelivered_one_is_nothing():
    failed = {"guid": "a", "status_code": 502, "status": "Bad Gateway", "delivered_at": "then"}
    assert check_deliveries([{"guid": "b", "status_code": 202}, failed], "").status == "warning"
    assert check_deliveries([{"guid": "a", "status_code": 202}, failed], "").status == "ok"


async def test_a_broken_policy_is_named_where_it_is(patient):
    await patient.change("repos", repo="acme/.github")
    await patient.set_policy("version: 1\noperator: lead", repo="acme/.github")
    assert f"acme/.github/{POLICY_PATH}:2:" in (await patient.problems())["policy"]


@pytest.mark.parametrize(
    ("check", "said"),
    [
        ({"context": "ci"}, "No ruleset"),
        ({"context": "wakeline/verdict"}, "any writer"),
        ({"context": "wakeline/verdict", "integration_id": 999}, "another App"),
    ],
)
async def test_rules_that_do_not_gate_unless_the_policy_says_advisory(patient, check, said):
    rule = {"type": "required_status_checks", "parameters": {"required_status_checks": [check]}}
    await patient.change("ruleset", repo="acme/app", rules=[rule])
    assert said in (await patient.problems())["rules"]
    await patient.set_policy("gate: advisory")
    assert await patient.problems() == {}


@pytest.mark.parametrize("board", ["{org: acme, number: 9}", "{org: lead, number: 1}"])
async def test_a_board_that_is_missing_or_a_users(patient, board):
    await patient.set_policy(f"board: {board}")
    assert list(await patient.problems()) == ["board"]


@pytest.mark.parametrize(
    ("classic", "status"),
    [(["ci", "wakeline/verdict"], "warning"), (["ci"], "problem"), (None, "problem")],
)
def test_classic_protection_is_read_where_github_withholds_the_rulesets(classic, status):
    """The sandbox has no classic protection, so the branch is given as GitHub's schema has it."""
    branch = {
        "name": "main",
        "rules": None,
        "refUpdateRule": {"requiredStatusCheckContexts": classic},
    }
    repo = SimpleNamespace(gate=gate_of(branch), policy=Policy())
    assert check_rules(repo, app_id=1).status == status


async def test_a_policy_that_names_another_app_is_a_problem(patient):
    ours = f"app_id: {patient.sandbox.env['GITHUB_APP_ID']}"
    await patient.set_policy("app_id: 7")
    assert f"Set `{ours}`" in (await patient.problems())["policy"]
    await patient.set_policy(ours)
    assert "policy" not in await patient.problems()
