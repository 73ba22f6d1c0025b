"""Research shuts a gate on the item itself, and a model's note is never taken for fact."""

from contracts.claims.research import MOST_NOTES
from tests.scenarios.claims.steps import (
    BRIEF,
    HELD,
    READY,
    ready_task,
    refusal,
)

MEASURED = "/finding measured 41 s, by `time make`"


async def researched_task(world):
    task = await ready_task(world)
    await world.codex.comment(task, "/research Is the cache the cause?")
    assert await world.labels(task) == {"state:research", "next:codex", "wake:time"}
    return task


async def test_a_full_list_of_findings_fits_the_card_and_can_still_end(team):
    task = await researched_task(team)
    lead = "/finding model " + "<@😀|" * 100 + "\n"
    await team.codex.comment(task, lead * (MOST_NOTES - 1))
    assert "can hold" in await refusal(team, team.codex, task, lead)
    settle = "".join(f"/finding {number} not-found\n" for number in range(1, MOST_NOTES))
    await team.codex.comment(task, f"{settle}{MEASURED}\n/research done")
    assert await team.labels(task) == READY


async def test_the_briefs_question_is_asked_once(team):
    task = await ready_task(team, BRIEF + "### Research\n\nWhich cache?")
    assert await team.labels(task) == {"state:research", "next:backend", "wake:time"}
    assert "only a question that it asked" in await refusal(
        team, team.codex, task, "/research withdrawn"
    )
    await team.codex.comment(task, f"{MEASURED}\n/research done\n/claim")
    assert await team.labels(task) == HELD
