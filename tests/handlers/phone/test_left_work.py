"""What a stopped agent left, which a reply can send back to its lane."""

from handlers.phone.replies import work_left_by
from tests.handlers.steps import DROID, claimed


def test_a_task_that_another_agent_finished_is_not_among_it(crew):
    finished, left = claimed(crew), claimed(crew)
    crew.wait(hours=2, minutes=1)
    finished.comment(DROID, "/claim").comment(DROID, f"/handoff done In {crew.pull(by=DROID)}")
    left.comment("lead", "/next operator")
    assert [item.ref for item in work_left_by("codex", crew.index)] == [left.ref]
