from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from contracts.policy.model import Policy
from contracts.policy.parser import PolicyError, parse_policy

TEAM = """\
version: 1
timezone: Europe/Berlin
operators: [lead]
actors:
  planner: {accounts: [dev], role: coordinator}
  coder:
    accounts: ["coder[bot]", dev]
    lanes: [backend]
    max_claims: 2
routes:
  - {labels: [api, "area: db"], next: backend, wake: 3d}
  - next: operator
ignore: {labels: [discussion]}
board: {org: acme, number: 1}
durations: {lease: 90m}
"""
BOMB = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9))


def problems(text):
    with pytest.raises(PolicyError) as refusal:
        parse_policy(text)
    return refusal.value.problems


def test_a_policy_answers_questions_about_the_team():
    policy = parse_policy(TEAM)
    assert policy.zone == ZoneInfo("Europe/Berlin")
    assert policy.agents_on("Dev") == ("planner", "coder")
    assert (policy.agents_on("coder[bot]"), policy.agents_on("coder")) == (("coder",), ())
    assert policy.lanes == {"backend"}
    assert list(filter(policy.is_agent_or_lane, ["Coder", "backend", "dev"])) == [
        "Coder",
        "backend",
    ]
    assert policy.route_for(["bug", "Area:DB"]).next == "backend"
    assert policy.route_for([]).next == "operator"
    assert Policy().route_for(["api"]) is None
    assert policy.ignores(["Discussion"]) and not policy.ignores(["bug"])
    assert policy.durations.lease == timedelta(minutes=90)
    assert policy.durations.grace == timedelta(minutes=15)


@pytest.mark.parametrize("text", ["", "\ufeff", "# soon\n", "---\n", "{}", "review:\nroutes: ~"])
def test_an_empty_policy_is_the_default(text):
    assert parse_policy(text) == Policy()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEAM.replace("\n", "\r\n"),
        "---\n" + TEAM.replace("\n", "  \n\n") + "---\n",
        TEAM.replace("[lead]", '"@Lead"').replace("[backend]", "Backend"),
        TEAM.replace("Europe/Berlin", "europe/berlin").replace("coordinator", "Coordinator"),
        TEAM.replace(" ", "\u00a0").replace("operator\n", "\uff4fperator\n"),
        TEAM.replace("90m", "1h 30m").replace("planner", "Planner"),
        parse_policy(TEAM).model_dump_json(),
    ],
)
def test_a_policy_as_people_save_it_reads_as_a_clean_one(text):
    assert parse_policy(text) == parse_policy(TEAM)


@pytest.mark.parametrize("login", ["no", "1234e5", "007", "true", "0x1f", "2027-01-15", "null"])
def test_a_login_reads_as_typed(login):
    assert parse_policy(f"operators: [{login}]").operators == (login,)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("signals: {failed_runs: yes}", {"signals": {"failed_runs": True}}),
        ("signals: {failed_runs: off}", {}),
        ("signals: {failed_runs: CI}", {"signals": {"failed_runs": ("CI",)}}),
        ("commands: {prefix: /WL}", {"commands": {"prefix": "wl"}}),
        ("labels: {next: 'Owner: '}", {"labels": {"next": "owner"}}),
        ("paths: {memory: ./Docs/notes/}", {"paths": {"memory": ("Docs/notes",)}}),
        ("routes: {next: qa}", {"routes": ({"next": "qa"},)}),
        ("home: Acme/App", {"home": "acme/app"}),
        ("durations: {grace: 0m}", {"durations": {"grace": timedelta(0)}}),
        (
            "actors: {a: &a {accounts: [x]}, b: {<<: *a, max_claims: 3}}",
            {"actors": {"a": {"accounts": ("x",)}, "b": {"accounts": ("x",), "max_claims": 3}}},
        ),
    ],
)
def test_values_read_as_meant(text, expected):
    assert parse_policy(text) == Policy(**expected)


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("version: 1\noperaters: [a]", 2, "Did you mean `operators`?"),
        ("actors:\n  a:\n    accounts: x\n    lane: y", 4, "Did you mean `lanes`?"),
        ("review:\napprovals: 2", 2, "Indent it under `review`"),
        ("colour: red", 1, "use one of `version`"),
        ("version: 1\nreviwe:", 2, "Did you mean `review`?"),
        ("gate: advisory\n\ngate: required", 3, "already set on line 1"),
        ("actors:\n  a: {accounts: x}\n  A: {accounts: y}", 3, "listed twice"),
        ("review:\n\tapprovals: 2", 2, "Replace the tab"),
        ("version: 1\noperators: [@lead]", 2, "Leave out the `@`"),
        ("actors:\n  a: {accounts: [a[bot]]}", 2, "in quotes"),
        ("operators: [a\ngate: advisory", 1, "brackets"),
        ("version: 1\nhome: a\x00", 2, "control character"),
        ("version: 1\n---\nversion: 1", 3, "second document"),
        ("- a", 1, "The policy cannot be a list"),
        ("```yaml\nversion: 1\n```", 1, "Markdown fence"),
        ('version: 1\nhome: "\\UFFFFFFFF"', 2, "names no character"),
        ("routes: {next: operator.}", 1, "full stop"),
        ("version: 2", 1, "at most 1"),
        ("gate: maybe", 1, "`required` or `advisory`"),
        ("timezone: Berlin", 1, "`Europe/Berlin`"),
        ("timezone: ../../etc/passwd", 1, "not a time zone"),
        ("operators:\n  - a\n  - acme/a/b", 3, "login or team"),
        ("operators: a, b", 1, "as a list"),
        ("actors:\n  a:", 2, "`actors.a` is empty"),
        ("actors:\n  a: {lanes: b}", 2, "`accounts` is missing"),
        ("actors:\n  a: {accounts: []}", 2, "needs an account"),
        ("actors:\n  Operator: {accounts: x}", 2, "another name"),
        ("actors:\n  a:\n    accounts: x\n    lanes: 'b,c'", 4, "no comma"),
        (f"actors:\n  {'A' * 46}: {{accounts: x}}", 2, "Shorten it to 45"),
        ("routes:\n  - next: a\n  - labels: b", 3, "`next` is missing"),
        ("routes:\n  - next: a\n    wake: 2027-01-15", 3, "such as `3d`"),
        ("review: {humans: 2}", 1, "`approvals: 2`"),
        ("review: {approvals: two}", 1, "whole number"),
        ("board:\n  number: 1\n  user: dev", 3, "cannot reach projects that a user owns"),
        ("labels: {next: state}", 1, "two label families"),
        ("paths: {memory: 'docs/*.md'}", 1, "without wildcards"),
        ("durations:\n  lease: 15", 2, "a number and a unit"),
        ("durations:\n  lease: 0m", 2, "`1m` or more"),
        ("durations:\n  lease: 60w", 2, "`365d`"),
        ("home: !secret x", 1, "YAML tag"),
        ("operators: &a [*a]", 1, "refers to nothing"),
        pytest.param("#" * 70_000, 1, "65,536 characters", id="too large"),
        pytest.param("- " * 5000, 1, "10 deep", id="too deep"),
        pytest.param(BOMB, 6, "10,000 values", id="alias bomb"),
        pytest.param(
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(60)),
            11,
            "10 deep",
            id="too deep by aliases",
        ),
    ],
)
def test_a_broken_policy_names_the_line_and_the_fix(text, line, said):
    (problem,) = problems(text)
    assert str(problem).startswith(f".github/wakeline.yml:{line}: ")
    assert said in str(problem)


def test_problems_come_together_in_the_files_order_and_stay_text():
    first, second = problems('"@team\\n#5": 1\ngate: x')
    assert first.message == "`@team #5` is not a setting of the policy."
    assert str(second) == (
        ".github/wakeline.yml:2: `gate` cannot be `x`. Fix: Use `required` or `advisory`."
    )


def test_the_schema_describes_every_setting():
    schema = Policy.model_json_schema()
    for section in (schema, *schema["$defs"].values()):
        assert all(field.get("description") for field in section["properties"].values())
    assert schema["$defs"]["Durations"]["properties"]["grace"]["default"] == "15m"
