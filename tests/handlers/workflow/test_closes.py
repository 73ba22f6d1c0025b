"""How an item ended, and whether anything shows it."""

import pytest

from contracts.workflow.evidence import EVIDENCE, Evidence


@pytest.mark.parametrize(
    ("reason", "state"),
    [
        ("Fixed in #12", "done"),
        ("fixed", "done"),
        ("Resolved by acme/lib#3.", "done"),
        ("Implemented, thanks", "done"),
        ("This was fixed upstream", "done"),
        ("already done", "done"),
        ("as completed", "done"),
        ("Shipped in v2", "done"),
        ("#12 fixed this", "done"),
        ("Fixed it", "done"),
        ("fixed the typo", "done"),
        ("Resolved itself", "done"),
        ("Merged it into #12", "cancelled"),
        ("Resolved this as a duplicate", "cancelled"),
        ("Not fixed", "cancelled"),
        ("won't fix", "cancelled"),
        ("Fixed? No: dropped", "cancelled"),
        ("Fixed width fonts are out of scope", "cancelled"),
        ("Resolved as a duplicate of #12", "cancelled"),
        ("Resolved: won't fix", "cancelled"),
        ("Merged into #12", "cancelled"),
        ("will be fixed in #12", "cancelled"),
        ("cancelled Fixed in #12", "cancelled"),
        ("no longer needed", "cancelled"),
    ],
)
def test_a_close_is_a_cancellation_unless_it_says_that_the_work_was_done(crew, reason, state):
    assert crew.task().comment("dev", f"/close {reason}").record.state == state


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [
        ("done in #1", True),
        ("done in https://github.com/acme/app/pull/1", True),
        ("done in abc1234", True),
        ("done in #2", False),
        ("done, see #3", False),
        ("done, see #4", False),
        ("done in #999", False),
        ("done in def5678", False),
        ("done, see https://example.com/proof", False),
        ("duplicate of #3", True),
        ("duplicate of #4", False),
        ("duplicate of #999", False),
    ],
)
def test_an_agents_evidence_is_a_link_that_reads_back(crew, text, is_shown):
    crew.pull().merge("lead"), crew.pull().close("dev"), crew.issue()
    commit = Evidence(kind="commit", repo=crew.name, id="abc1234")
    task = crew.task().set(EVIDENCE, commit, about="commit:acme/app:abc1234")
    task.comment("codex[bot]", f"/close {text}")
    assert task.record.terminal
    assert ("unverified-close" not in task.stalls) == is_shown


def test_a_handed_off_pull_request_that_was_dropped_shows_nothing(crew):
    task, pull = crew.task().comment("codex[bot]", "/claim"), crew.pull(by="codex[bot]")
    task.comment("codex[bot]", f"/handoff done {pull}")
    pull.close("lead")
    assert "unverified-close" in task.close("codex[bot]").stalls


@pytest.mark.parametrize(
    ("said", "is_reported"),
    [
        ("This does not fix #1.", True),
        ("It doesn\u2019t fully resolve #1", True),
        ("Does **not** close acme/app#1", True),
        ("This won't fix https://github.com/acme/app/issues/1", True),
        ("Partially fixes #1", True),
        ("Fixes #1", False),
        ("Fixes #1, but does not fix #12", False),
        ("Do not retry. Fixes #1", False),
        ("Do not retry twice, fixes #1", False),
        ("This not only fixes #1", False),
        ("The first commit does not fix #1. The second fixes #1.", False),
        ("", False),
    ],
)
def test_a_merge_that_denies_the_fix_is_a_close_without_evidence(crew, said, is_reported):
    task, pull = crew.task(), crew.pull()
    task.close("lead", closer=pull.ref, said=said)
    assert ("unverified-close" in task.stalls) == is_reported


def test_a_denial_counts_though_the_merge_has_ended_the_task(crew):
    task, pull = crew.task().comment("codex[bot]", "/claim"), crew.pull(by="codex[bot]")
    task.comment("codex[bot]", f"/handoff done {pull}")
    pull.merge("lead")
    task.close("lead", closer=pull.ref, said="This does not fix #1")
    assert "unverified-close" in task.stalls


def test_a_denied_fix_starts_no_adoption(crew):
    task = crew.task(body="### Goal\nA\n### Acceptance\nB\n### Consumers\n- acme/lib")
    task.close("lead", closer=crew.pull().ref, said="This does not fix #1")
    assert "unverified-close" in task.stalls
