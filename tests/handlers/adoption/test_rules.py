"""What is decided or built stays open until it is shown to be in use."""

import pytest

from contracts.workflow.evidence import EVIDENCE, Evidence
from tests.handlers.steps import DONE, codes, labels, refusal, said

DASHBOARD = "https://grafana.example/d/queue?from=now-1h"


def merged_task(repo, body="### Consumers\nThe billing job"):
    """It is `#1`, and the pull request that closed it `#2`."""
    task = repo.issue("next:dev", "wake:3d", body=body)
    return task.close("lead", closer=repo.pull().merge("lead").ref)


def test_a_task_with_no_consumers_ends_on_merge(repo):
    assert merged_task(repo, "### Consumers\n_No response_").turn == DONE


@pytest.mark.parametrize(
    ("line", "why"),
    [
        (f"/evidence shipped {DASHBOARD}", "Name the stage"),
        ("/evidence behavior it works", "Give a link"),
        ("/evidence behavior #999", "GitHub knows no"),
        ("/evidence behavior #2", "cannot stand in for behavior"),
        ("/evidence behavior #1", "no evidence for itself"),
        ("/evidence behavior https://github.com/acme/app/actions/runs/7", "has not succeeded"),
        ("/evidence implementation #3", "a merged pull request or a commit"),
        ("/close done trust me", "not adopted yet"),
        ("/close Done. Trust me.", "not adopted yet"),
        ("/state Done", "not adopted yet"),
    ],
)
def test_what_is_refused(repo, line, why):
    task, _unmerged = merged_task(repo), repo.pull()
    failed = Evidence(kind="run", repo=repo.name, id="7", conclusion="failure")
    task.set(EVIDENCE, failed, about="run:acme/app:7")
    assert why in refusal(task, "dev", line)
    assert task.record.state == "adopting"


def test_closing_by_hand_is_reported_until_there_is_evidence(repo):
    task = merged_task(repo).close("dev")
    repo.wait(minutes=20)
    assert (labels(task), codes(task)) == ({"state:done"}, {"unadopted"})
    assert codes(task.comment("dev", f"/evidence behavior {DASHBOARD}")) == set()
    assert "Behavior: no evidence" in task.comment("dev", "/state adopting").text


def test_a_decision_needs_its_workstreams_and_then_waits_to_be_revisited(repo):
    work, body = repo.issue(), "### Workstreams\n- Docs{}\n\n### Revisit\n{}"
    unusable = body.format("", "some day")
    decision = repo.issue("type:decision", "state:adopting", "next:dev", body=unusable)
    decision.comment("dev", f"/evidence behavior {DASHBOARD}")
    repo.wait(minutes=20)
    assert codes(decision) == {"unadopted", "dead-wake", "no-wake"}

    decision.body = body.format(f": {work}", "2w")
    assert labels(decision.decided()) == {"type:decision", "state:backlog", "next:dev", "wake:time"}
    repo.wait(days=15)
    assert "time to revisit" in said(decision)[-1]
