"""What the report says of the stalls that the rules find."""

import re

import pytest

from handlers.report.rows import rows_of
from handlers.views.report import Readers, report_text
from tests.handlers.steps import found


def report(repo):
    findings = [finding for item in repo.items.values() for finding in found(item)]
    return report_text(rows_of(findings, repo.index), Readers(repo.name, repo.policy, frozenset()))


@pytest.mark.parametrize(
    ("labels", "headline"),
    [
        ([], "**Nothing is stalled.**"),
        (["state:backlog"], "**`operator` must fix 1 stall now.**"),
        (["next:qa", "next:qa"], "**`qa` must fix 2 stalls now.**"),
        (["state:backlog", "next:qa"], "**2 stalls to fix now:** `qa` has 1, `operator` has 1."),
    ],
)
def test_the_first_line_says_who_must_fix_how_many(repo, labels, headline):
    for label in labels:
        repo.issue(label)
    repo.wait(minutes=16)
    assert report(repo).splitlines()[0] == headline


def test_items_stuck_behind_a_stall_are_listed_under_it(repo):
    _lone, root = repo.issue("state:backlog"), repo.issue("state:backlog")
    repo.wait(minutes=16)
    near = repo.issue().comment("dev", f"/next qa {root}")
    far = repo.issue().comment("dev", f"/next qa {near}")
    text = report(repo)
    assert re.findall(r"- <b>\[#(\d+)\]", text) == ["2", "1"]
    assert re.search(rf"holds up \[{near}\]\S+, \[{far}\]", text)
    assert "```mermaid" in text and "n0 --> n1" in text and "n1 --> n2" in text
