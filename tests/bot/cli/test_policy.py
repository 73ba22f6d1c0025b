import json
import subprocess
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from contracts.policy.model import POLICY_PATH, Policy
from contracts.policy.parser import PolicyError, parse_policy
from contracts.policy.schema import policy_schema
from contracts.policy.sections import Agent, Route

PUBLISHED = Path(__file__).parents[3] / "docs" / "wakeline.schema.json"
EDITOR = Draft7Validator(policy_schema())
BROKEN = "version: 1\nreview:\n  aprovals: 2\ntimezone: Berlin\n"


def editor_accepts(text):
    return EDITOR.is_valid(YAML(typ="safe", pure=True).load(text))


def test_a_policy_saved_on_windows_is_valid(wakeline):
    Path("p.yml").write_bytes(b"\xef\xbb\xbfversion: 1\r\noperators: [lead]\r\n")
    ran = wakeline("policy", "check", "p.yml")
    assert (ran.code, ran.out.splitlines()[0], ran.err) == (0, "p.yml is valid.", "")
    assert "Merging   By lead. A merge by an agent is reported." in ran.out
    assert "Warning   Nobody can approve a change that lead makes" in ran.out


def test_each_problem_has_its_file_line_and_fix(wakeline):
    Path("p.yml").write_text(BROKEN)
    ran = wakeline("policy", "check", "p.yml")
    first, second = ran.out.splitlines()
    assert ran.code == 1
    assert first.startswith("p.yml:3:") and "`approvals`" in first
    assert second.startswith("p.yml:4:") and "Europe/Berlin" in second


def test_problems_can_be_had_as_json(wakeline):
    Path("p.yml").write_text(BROKEN)
    result = json.loads(wakeline("policy", "check", "p.yml", "--json").out)
    assert result["valid"] is False
    assert [problem["line"] for problem in result["problems"]] == [3, 4]


def test_the_policy_is_found_from_anywhere_in_the_clone(wakeline, monkeypatch):
    subprocess.run(["git", "init", "-q"], check=True)
    wakeline("init")
    monkeypatch.chdir(".github/ISSUE_TEMPLATE")
    assert wakeline("policy", "check").code == 0


def test_a_missing_or_misnamed_policy_is_explained(wakeline):
    assert "wakeline init" in wakeline("policy", "check").err
    Path(".github").mkdir()
    Path(POLICY_PATH).with_suffix(".yaml").touch()
    ran = wakeline("policy", "check")
    assert (ran.code, "Rename" in ran.err) == (2, True)


def test_the_published_schema_is_current(wakeline):
    assert PUBLISHED.read_text() == wakeline("policy", "schema").out, "Run `make docs`."
    Draft7Validator.check_schema(policy_schema())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "operators: lead\nreview:\n",
        "operators: [no, 1234e5, true, 7, ~]",
        "gate: Advisory\nreview: {approvals: '2', self: ATTESTED}",
        "routes: {next: qa, labels: 404}",
        "actors:\n  a: &a {accounts: dev}\n  b: {<<: *a, role: Coordinator}",
        "signals: {failed_runs: yes}\nboard: {org: acme, number: '1'}",
    ],
)
def test_the_schema_accepts_what_people_write_and_the_parser_accepts(text):
    parse_policy(text)
    assert editor_accepts(text)


@pytest.mark.parametrize(
    "text",
    ["reveiw: {approvals: 2}", "gate: off", "review: {approvals: -1}", "actors: {a: {lanes: b}}"],
)
def test_the_schema_catches_mistakes(text):
    assert not editor_accepts(text)


def every_setting():
    for name, field in Policy.model_fields.items():
        yield from (f"{name}: %s", f"{name}: {{unknown: %s}}", "unknown: %s")
        for inner in getattr(field.annotation, "model_fields", ()):
            yield f"{name}: {{{inner}: %s}}"
    yield from (f"actors: {{a: {{accounts: a, {inner}: %s}}}}" for inner in Agent.model_fields)
    yield from (f"routes: [{{next: a, {inner}: %s}}]" for inner in Route.model_fields)


def parser_accepts(text):
    try:
        return bool(parse_policy(text))
    except PolicyError:
        return False


@pytest.mark.parametrize(
    "value", ["", "1", "1.0", "'1'", "true", "qa", "3d", "Never", "[]", "[1, ~]", "{}", "a/b"]
)
def test_no_setting_takes_a_value_that_the_schema_refuses(value):
    accepted = [text for setting in every_setting() if parser_accepts(text := setting % value)]
    assert accepted
    assert [text for text in accepted if not editor_accepts(text)] == []
