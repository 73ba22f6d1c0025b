import json
import re
from pathlib import Path

from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from bot.cli.init import RULESET_PATH, ruleset
from contracts.policy.model import POLICY_PATH, Policy
from contracts.policy.parser import parse_policy
from contracts.workflow.brief_parser import read_brief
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
