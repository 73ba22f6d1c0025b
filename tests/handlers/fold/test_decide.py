"""The features together, from a ready task to its merge."""

from tests.handlers.repo import Repo


def test_a_task_goes_from_its_lane_to_its_merge():
    repo = Repo()
    task = repo.task()
    assert task.turn == ("ready", "backend", "claim")
    assert task.comment("codex[bot]", "/claim").turn == ("in-progress", "codex", "lease")

    pull = repo.pull(by="codex[bot]", requested=["qa"])
    task.comment("codex[bot]", f"/handoff done See {pull}")
    assert (task.turn, pull.turn) == (("in-review", "operator", "pr"), ("in-review", "qa", "now"))

    pull.review("qa", "changes_requested")
    assert (task.record.owner, pull.record.owner) == ("codex", "codex")
    assert pull.push("codex[bot]").review("qa").passes
    assert pull.notified == ["qa", "qa", "operator"]

    pull.merge("lead")
    assert (task.turn, pull.turn) == (("done", None, None), ("done", None, None))


def test_a_lease_that_runs_out_returns_the_task_and_then_passes_it_up():
    repo = Repo()
    task = repo.task().comment("codex[bot]", "/claim")
    repo.wait(hours=3)
    assert (task.turn, task.stalls) == (("ready", "backend", "claim"), {})
    assert "ran out with no handoff" in task.text
    repo.wait(days=2)
    assert task.turn == ("ready", "operator", "now")
