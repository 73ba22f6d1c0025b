import pytest

from contracts.workflow.brief import Brief
from contracts.workflow.brief_parser import read_brief


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "body",
    [
        "### Goal\n\nShip it\n\n### Acceptance\n\n- works\n\n### Research\n\n_No response_",
        "\ufeff# GOAL\nShip it\n###### acceptance: ##\n- works\n### Weight\nNone",
        "Intro\n\n## 🎯 Goal\nShip it\n## **Acceptance criteria**\n- works\n## Research\nN/A",
        "**Goal**\nShip it\n__Acceptance:__\n- works",
        "**Acceptance**:\n- works\n**Goal:** Ship it",
        "Goal\n====\nShip it\nAcceptance\n---\n- works",
        "### Goal\n<!-- Why? -->\nShip it\n### Acceptance\n- works\n### Revisit\n<!-- When? -->",
    ],
)
def test_forms_and_hand_written_headings_read_the_same(body, newline):
    assert read_brief(body.replace("\n", newline)) == Brief(goal="Ship it", acceptance="- works")


@pytest.mark.parametrize(
    "answer",
    [
        "Ship it\n\n### Background\n\nIt is late",
        "Ship it\n\n### Goal\n\nReally",
        "```md\n### Acceptance\n<!-- kept -->\n```",
        "> ### Acceptance",
        "**Research** shows that it helps",
        "### Research notes",
    ],
)
def test_a_heading_inside_an_answer_is_part_of_it(answer):
    brief = read_brief(f"### Goal\n\n{answer}\n\n### Acceptance\n\nworks")
    assert brief == Brief(goal=answer, acceptance="works")


@pytest.mark.parametrize(
    ("body", "missing"),
    [
        ("", ("Goal", "Acceptance")),
        ("Goal and acceptance are to come", ("Goal", "Acceptance")),
        ("<!--\n### Goal\nx\n-->\n### Acceptance\nx", ("Goal",)),
        ("### Goal\nx\n### Acceptance\n_No response_\n\n### Other field\nx", ("Acceptance",)),
        ("### Acceptance\nx\n### Goal\nx", ()),
    ],
)
def test_missing(body, missing):
    assert read_brief(body).missing == missing


@pytest.mark.parametrize(
    ("answer", "weight", "bad"),
    [
        ("Light", "light", ""),
        ("**heavy** (a migration)\n\n### Notes\nlight", "heavy", ""),
        ("_No response_", None, ""),
        ("medium", None, "medium"),
        ("light or heavy", None, "light or heavy"),
        ("light, heavy", None, "light, heavy"),
    ],
)
def test_weight(answer, weight, bad):
    brief = read_brief(f"### Weight\n{answer}")
    assert (brief.weight, brief.bad_weight) == (weight, bad)


@pytest.mark.parametrize(
    "answer",
    [
        "API #1\n\n**Docs** acme/lib#2",
        "It affects:\n- [x] API #1\n- [ ] **Docs**\n  acme/lib#2",
        "1. API #1\n   * **Docs** acme/lib#2 <!-- note -->\n2.",
        "- API #1\n#### Later\nSome words.\n- **Docs** acme/lib#2",
    ],
)
def test_workstreams_are_list_items_or_lines(answer):
    brief = read_brief(f"### Workstreams\n{answer}\n### Revisit\n26w\n### Consumers\nweb")
    assert brief.workstreams == ("API #1", "**Docs** acme/lib#2")
    assert (brief.revisit, brief.consumers) == ("26w", "web")


TEMPLATES = [
    "## Description\n<!-- What is it? -->\n{}\n\n## Acceptance Criteria\n<!-- List -->\n- [ ] \n",
    "## Why\n\n<!--\nThe reason\n-->\n\n## Scope\n{}\n",
    "### Summary\n\n{}\n\n### Notes\n\n_No response_\n\n### Checks\n\n- [x] I have searched",
    "**Describe the task**\nA clear and concise description of it.\n{}\n\n**Steps**\n1.\n2. ...",
    "**Why:** {}\n**Scope:** TBD",
    "Why\n---\n\n{}\n\nScope\n---\n",
    "## Goal\n{}\n## Done when\n- [ ] Criterion 1",
]


@pytest.mark.parametrize("template", TEMPLATES)
def test_the_repositorys_own_template_must_say_something(template):
    assert read_brief(template.format("Cache the index")).missing == ()
    assert read_brief(template.format("")).missing
