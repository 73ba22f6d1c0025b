import asyncio
import json
import re
import sys
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from bot.cli.starter.files import RULESET_PATH, ruleset
from bot.config.env_files import app_file, read_own
from contracts.policy.model import POLICY_PATH, Policy
from contracts.policy.parser import parse_policy
from contracts.workflow.brief_parser import read_brief
from tests.clones import commit, git
from tests.conformance.references import openapi

POLICY = Path(POLICY_PATH)


def form(kind):
    return YAML(typ="safe").load(Path(f".github/ISSUE_TEMPLATE/{kind}.yml"))


def filed(kind, **answers):
    """The brief of an issue filed with the form, in the body that GitHub would write."""
    sections = (
        f"### {field['attributes']['label']}\n\n{answers.get(field['id'], '_No response_')}"
        for field in form(kind)["body"]
    )
    return read_brief("\n\n".join(sections))


def test_the_starting_policy_changes_no_default(wakeline):
    assert wakeline("init").code == 0
    assert parse_policy(POLICY.read_text()) == Policy()


def test_every_example_in_it_works_once_uncommented(wakeline):
    wakeline("init")
    _, examples = POLICY.read_text().split("\n", 1)
    policy = parse_policy(re.sub(r"(?m)^# ", "", examples))
    assert policy.actors["codex"].lanes == ("backend",)
    assert policy.durations == Policy().durations


def test_issues_filed_with_the_forms_read_as_briefs(wakeline):
    wakeline("init")
    answers = {"goal": "a", "acceptance": "b", "research": "c", "consumers": "d", "weight": "heavy"}
    assert filed("task", **answers).model_dump(exclude_defaults=True) == answers
    decision = filed("decision", goal="a", workstreams="- The API: #12", revisit="12w")
    assert (decision.workstreams, decision.revisit) == (("The API: #12",), "12w")
    assert form("decision")["labels"] == ["type:decision"]


def test_the_ruleset_trusts_only_this_app(wakeline, monkeypatch):
    monkeypatch.setenv("GITHUB_APP_ID", "42")
    wakeline("init")
    [rule] = json.loads(Path(RULESET_PATH).read_text())["rules"]
    required = rule["parameters"]["required_status_checks"]
    assert required == [{"context": "wakeline/verdict", "integration_id": 42}]
    assert "\napp_id: 42\n" in POLICY.read_text()


def test_the_ruleset_has_the_shape_that_github_publishes():
    create = openapi()["paths"]["/repos/{owner}/{repo}/rulesets"]["post"]
    schema = create["requestBody"]["content"]["application/json"]["schema"]
    Draft7Validator(schema | {"components": openapi()["components"]}).validate(ruleset(42))


def test_no_unpinned_ruleset_is_written(wakeline, monkeypatch):
    monkeypatch.setenv("GITHUB_APP_ID", "Iv23liClientId")
    assert "--app-id" in wakeline("init").out
    assert not Path(RULESET_PATH).exists()


def test_nothing_is_overwritten_unasked_and_the_forms_follow_the_policy(wakeline):
    POLICY.parent.mkdir()
    POLICY.write_text("labels: {type: kind}\n")
    assert f"kept   {POLICY}" in wakeline("init").out
    assert POLICY.read_text() == "labels: {type: kind}\n"
    assert form("task")["labels"] == ["kind:task"]
    wakeline("init", "--force")
    assert parse_policy(POLICY.read_text()) == Policy()


def test_a_place_that_cannot_be_written_is_one_line(wakeline):
    Path(".github").touch()
    ran = wakeline("init")
    assert (ran.code, ran.err.count("\n")) == (2, 1)


def tokens():
    entries = read_own(app_file()).get("WAKELINE_ANSWER_TOKEN", "").split()
    return dict(entry.split("=") for entry in entries)


@pytest.mark.parametrize(
    ("flags", "accounts", "operators", "by_code", "attested"),
    [
        ("--agent Claude,codex", {"claude": "lead", "codex": "lead"}, "lead", True, False),
        ("--agent codex=codex[bot]", {"codex": "codex[bot]"}, "lead", True, False),
        ("--agent c=c[bot] --teammate @QA", {"c": "c[bot]"}, "lead qa", False, False),
        ("--agent claude --teammate qa", {"claude": "lead"}, "lead qa", True, False),
        ("--agent claude --approve attested", {"claude": "lead"}, "lead", False, True),
        ("", {}, "lead", True, False),
    ],
)
def test_answers_give_a_policy_under_which_someone_can_approve(
    wakeline, flags, accounts, operators, by_code, attested
):
    ran = wakeline("init", "--me", "Lead", *flags.split())
    policy = parse_policy(POLICY.read_text())
    assert {name: agent.accounts[0] for name, agent in policy.actors.items()} == accounts
    assert (" ".join(policy.operators), policy.review.self == "attested") == (operators, attested)
    assert list(tokens()) == ["lead"] * by_code
    assert not any(token in ran.out for token in tokens().values())
    assert json.loads(wakeline("policy", "check", "--json").out)["warnings"] == []


def test_a_terminal_is_asked_and_is_shown_the_token(wakeline, monkeypatch):
    replies = iter(["lead", "none", "claude, codex", "lead", "codex[bot]", "maybe", "code"])
    monkeypatch.setattr("typer.prompt", lambda *_: next(replies))
    monkeypatch.setattr("bot.cli.starter.answers._my_login", lambda _: next(replies))
    monkeypatch.setattr("bot.cli.starter.files.get_localzone_name", lambda: "Asia/Tokyo")
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    ran = wakeline("init")
    policy = parse_policy(POLICY.read_text())
    assert (policy.timezone, policy.agents_on("lead")) == ("Asia/Tokyo", ("claude",))
    assert tokens()["lead"] in ran.out and "could\n            post the same comment" in ran.out


def test_tokens_that_exist_stay_and_only_their_owner_can_read_them(wakeline):
    app_file().parent.mkdir(parents=True)
    app_file().write_text("WAKELINE_ANSWER_TOKEN=qa=theirs\nPORT=4321")
    assert "http://127.0.0.1:4321/" in wakeline("init", "--me", "lead").out
    first = tokens()
    wakeline("init", "--me", "lead", "--force")
    assert tokens() == first == {"qa": "theirs", "lead": first["lead"]}
    assert app_file().stat().st_mode & 0o777 == 0o600


def test_no_token_is_put_where_git_would_commit_it(wakeline):
    git(".", "init")
    ran = wakeline("init", "--me", "lead")
    assert (ran.code, "git could commit" in ran.err) == (2, True)
    assert not app_file().exists() and not POLICY.exists()


@pytest.mark.parametrize("agent", ["operator", "a:b{", "codex=not/an/account"])
def test_a_bad_answer_writes_nothing(wakeline, agent):
    assert wakeline("init", "--me", "lead", "--agent", agent).code == 2
    assert not app_file().exists() and not POLICY.exists()


def test_answers_never_replace_a_policy_unasked(wakeline):
    wakeline("init")
    assert "--force" in wakeline("init", "--me", "lead").err


async def test_a_push_takes_nothing_else_along_and_a_refusal_has_a_way_on(
    github, wakeline, empty_home, monkeypatch
):
    monkeypatch.setenv("GITHUB_API_URL", github.sandbox.url)
    monkeypatch.setenv("GH_TOKEN", "dev")
    origin, clone = github.sandbox.url.replace("://", "://x:dev@"), empty_home / "app"
    identity = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com")
    await asyncio.to_thread(git, ".", "clone", *identity, f"{origin}/acme/app.git")
    (clone / "staged").touch()
    git(clone, "add", "staged")
    refused = await asyncio.to_thread(wakeline, "init", "app", "--agent", "claude", "--push")
    assert git(clone, "status", "--short") == "A  staged"
    await asyncio.to_thread(git, clone, *re.search("`git (.*?)`", refused.err)[1].split())
    commit(clone, "staged")
    assert "other work" in (await asyncio.to_thread(wakeline, "init", "app", "--push")).err
