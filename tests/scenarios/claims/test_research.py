"""Research shuts a gate on the item itself, and a model's note is never taken for fact."""

from contracts.claims.research import MOST_NOTES
from tests.scenarios.claims.steps import (
    BRIEF,
    HELD,
    READY,
    claimed_task,
    outcomes,
    ready_task,
    refusal,
)

SOURCE = 'https://example.com/docs "Caches expire after 7 days."'
MEASURED = "/finding measured 41 s, by `time make`"


async def researched_task(world):
    task = await ready_task(world)
    await world.codex.comment(task, "/research Is the cache the cause?")
    assert await world.labels(task) == {"state:research", "next:codex", "wake:time"}
    return task


async def test_research_blocks_claims_until_it_is_done(team):
    task = await researched_task(team)
    assert "under research" in await refusal(team, team.droid, task, "/claim")
    assert "still open" in await refusal(team, team.codex, task, "/state ready")
    assert "open question" in await refusal(team, team.codex, task, "/research And the disk?")
    assert "sourced or measured" in await refusal(team, team.codex, task, "/research done")
    await team.codex.comment(task, f"/finding source {SOURCE}\r\n/Research Done")
    assert await team.labels(task) == READY
    assert "Research is done: 1 sourced." in await team.card(task)
    assert "No research" in await refusal(team, team.codex, task, "/research done")
    assert "No research" in await refusal(team, team.codex, task, MEASURED)


async def test_every_lead_is_settled_and_only_a_verified_one_counts(team):
    task = await researched_task(team)
    await team.codex.comment(task, "/finding model A\n/finding inference B\n/finding model C")
    assert "Finding 2 (inference, **an open lead**): B" in await team.card(task)
    await team.codex.comment(task, "/finding 1 not found")
    assert "first: 2, 3." in await refusal(team, team.codex, task, "/research done")
    await team.codex.comment(task, "/finding #2 contradicted by the log\n/finding 3 not-found")
    assert "sourced or measured" in await refusal(team, team.codex, task, "/research done")
    await team.codex.comment(
        task, f"/finding model D\n/finding 4 verified {SOURCE}\n/research done"
    )
    assert "2 not-found, 1 contradicted, 1 verified" in await team.card(task)
    assert await team.labels(task) == READY


async def test_a_finding_without_its_basis_is_refused(team):
    task = await researched_task(team)
    await team.codex.comment(task, f"/finding model A\n{MEASURED}")
    for text, reason in {
        "it is the cache": "Start with its basis",
        "source https://example.com": "a link and the words",
        'source "Only a quote."': "a link and the words",
        'source https://example.com ""': "a link and the words",
        "measured": "and how",
        "1 verified": "a link and the words",
        "1 probably": "Settle it as",
        "2 contradicted": "Only an open lead",
        "3 not-found": "no finding 3",
    }.items():
        assert reason in await refusal(team, team.codex, task, f"/finding {text}")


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


async def test_an_empty_research_answer_shuts_no_gate(team):
    task = await ready_task(team, BRIEF + "### Research\n\n_No response_")
    assert await team.labels(task) == READY


async def test_a_question_can_be_withdrawn(team):
    task = await researched_task(team)
    await team.lead.comment(task, "/research withdrawn")
    assert await team.labels(task) == READY


async def test_research_suspends_the_lease_and_returns_the_task_to_its_holder(team):
    task = await claimed_task(team)
    await team.codex.comment(task, "/research Which cache?")
    await team.advance(hours=5)
    assert "still open" in await refusal(team, team.codex, task, "/handoff done Guessed.")
    await team.codex.comment(task, f"{MEASURED}\n/research done")
    await team.advance(minutes=119)
    assert (await team.labels(task), await outcomes(team, task)) == (HELD, [])


async def test_a_task_released_under_research_returns_to_its_lane(team):
    task = await claimed_task(team)
    await team.codex.comment(task, "/research Which cache?\n/handoff released No time.")
    assert await team.labels(task) == {"state:research", "next:backend", "wake:now"}
    await team.droid.comment(task, f"{MEASURED}\n/research done")
    assert await team.labels(task) == READY


async def test_a_label_that_skips_the_gate_stays_and_is_reported(team):
    task = await researched_task(team)
    await team.lead.label(task, "state:ready")
    assert "under research" in await refusal(team, team.codex, task, "/claim")
    await team.advance(minutes=16)
    assert "state:ready" in await team.labels(task)
    assert await team.codes(task) == {"gate-bypassed"}
    await team.codex.comment(task, f"{MEASURED}\n/research done\n/claim")
    assert await team.labels(task) == HELD


async def test_asking_suspends_the_lease_until_the_answer(team):
    task = await claimed_task(team)
    await team.codex.comment(task, "/ask lead May I drop the cache?")
    await team.advance(hours=5)
    record = await team.record(task)
    assert record.work.claim.until is None
    await team.lead.comment(type(task)(*record.waits_on[0]), "/answer Yes.")
    assert await team.labels(task) == {"state:in-progress", "next:codex", "wake:now"}
    await team.advance(minutes=121)
    assert await outcomes(team, task) == ["expired"]
