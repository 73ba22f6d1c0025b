"""Every claim ends in exactly one handoff, which names the next owner and wake."""

import pytest

from contracts.core.markers import read_marker
from contracts.ledger.card import Card
from contracts.ledger.card_parser import read_stored
from tests.scenarios.board.steps import POLICY as BOARD
from tests.scenarios.board.steps import Board
from tests.scenarios.claims.steps import BRIEF, HELD, READY, claimed_task, outcomes, refusal
from tests.world import AGENTS, ROOT

FOLLOWING = {"state:in-review", "next:operator", "wake:pr"}
TO_ACCEPT = {"state:in-review", "next:operator", "wake:now"}


async def handed_off(world, body=BRIEF, **pull_fields):
    task = await claimed_task(world, body)
    pull = await world.codex.open_pull(**pull_fields)
    await world.codex.comment(task, f"/handoff done See {pull}.")
    assert await world.labels(task) == FOLLOWING
    return task, pull


async def land(world, pull):
    await world.settle()
    await world.qa.comment(pull, f"/approve {await world.head(pull)}")
    await world.settle()
    await world.lead.merge(pull)


@pytest.mark.parametrize("repo", ["acme/app", "acme/lib"])
async def test_the_issue_follows_its_pull_request_to_the_merge(team, repo):
    task, pull = await handed_off(team, repo=repo)
    assert "ends on its merge" in await refusal(team, team.lead, task, "/accept")
    await land(team, pull)
    assert await team.labels(task) == {"state:done"}
    assert (await team.issue(task))["state"] == "closed"
    assert (await outcomes(team, task), await team.codes(task)) == (["done"], set())


async def test_with_two_pull_requests_both_must_merge(team):
    task = await claimed_task(team)
    one, other = await team.codex.open_pull(), await team.codex.open_pull(repo="acme/lib")
    await team.codex.comment(task, f"/handoff done {one} and {other}")
    await land(team, one)
    assert await team.labels(task) == FOLLOWING
    await land(team, other)
    assert await team.labels(task) == {"state:done"}


async def test_each_rejection_gives_the_last_holder_a_fresh_claim(team):
    task, pull = await handed_off(team)
    for _ in range(2):
        await team.qa.comment(pull, f"/reject {await team.head(pull)} No tests.")
        assert await team.labels(task) == HELD
        await team.codex.push(pull)
        await team.codex.comment(task, "/handoff done Added tests.")
        assert await team.labels(task) == FOLLOWING
    assert await outcomes(team, task) == ["done"] * 3


async def test_pushes_by_the_holder_extend_the_lease_even_in_an_outage(team):
    task = await claimed_task(team)
    pull = await team.codex.open_pull(body=f"Closes #{task.number}")
    async with team.outage():
        for _ in range(2):
            await team.advance(minutes=100)
            await team.codex.push(pull)
        await team.advance(minutes=100)
    assert await team.labels(task) == HELD
    await team.dev.push(pull)
    await team.advance(minutes=21)
    assert await team.labels(task) == READY


async def test_a_holder_who_pushes_between_parkings_is_not_snoozing(team):
    task = await claimed_task(team)
    pull = await team.codex.open_pull(body=f"Closes #{task.number}")
    for _ in range(3):
        await team.advance(minutes=20)
        await team.codex.push(pull)
        await team.codex.comment(task, "/park 1d")
    await team.advance(minutes=16)
    assert await team.codes(task) == set()


async def test_a_written_result_waits_for_someone_else_to_accept_it(team):
    task = await claimed_task(team)
    await team.codex.comment(task, "/handoff done The cache is the cause, says @qa.")
    assert await team.labels(task) == TO_ACCEPT
    [notice] = await team.told(task)
    assert "@lead" in notice
    assert "@qa" not in notice + await team.card(task)
    assert "Someone other" in await refusal(team, team.codex, task, "/accept")
    await team.lead.comment(task, "/accept")
    assert (await team.labels(task), await team.codes(task)) == ({"state:done"}, set())


async def test_a_commit_is_read_back_and_an_agent_can_accept_it(team):
    task = await claimed_task(team)
    sha = await team.head(await team.codex.open_pull())
    await team.codex.comment(task, f"/handoff done In {sha[:9]}. next=droid")
    assert await team.labels(task) == {"state:in-review", "next:droid", "wake:now"}
    assert f"commit [`{sha[:7]}`]" in await team.card(task)
    await team.droid.comment(task, "/accept")
    assert (await team.labels(task), await team.codes(task)) == ({"state:done"}, set())


async def test_a_run_is_read_back_with_its_conclusion(team):
    task = await claimed_task(team)
    run = await team.control("workflow-run", repo="acme/lib", conclusion="failure")
    await team.codex.comment(task, f"/handoff done Build 20270115 is green: {run['html_url']}")
    assert await team.labels(task) == TO_ACCEPT
    assert f"[`acme/lib run {run['id']}`]({run['html_url']}) (failure)." in await team.card(task)


async def test_a_board_move_ends_the_claim_in_one_handoff(world):
    await world.set_policy(AGENTS + BOARD)
    task = await claimed_task(world)
    await Board(world).drag(task, "Ready")
    assert (await world.labels(task), await outcomes(world, task)) == (READY, ["moved"])


async def test_a_merge_from_before_the_claim_does_not_end_the_task(team):
    pull = await team.dev.open_pull()
    await land(team, pull)
    await team.advance(minutes=1)
    task = await claimed_task(team)
    await team.codex.comment(task, f"/handoff done {pull}")
    assert await team.labels(task) == TO_ACCEPT


async def test_evidence_that_github_does_not_bear_out_is_refused(team):
    task, closed = await claimed_task(team), await team.codex.open_pull()
    await team.codex.edit(closed, state="closed")
    for text, reason in {
        "done See #999": "GitHub knows no pull request",
        f"done In {'a1' * 20}": "GitHub knows no commit",
        "done It is in commit `1a2b3c4`.": "GitHub knows no commit",
        "done https://github.com/acme/app/actions/runs/999": "GitHub knows no `run 999`",
        "done See other/place#1": "not installed",
        f"done See {closed}": "closed unmerged",
    }.items():
        assert reason in await refusal(team, team.codex, task, f"/handoff {text}")


async def test_a_closing_keyword_ends_the_claim_and_is_evidence(team):
    task = await claimed_task(team)
    await land(team, await team.codex.open_pull(body=f"Closes #{task.number}"))
    assert (await outcomes(team, task), await team.codes(task)) == (["closed"], set())


def test_a_card_stored_in_the_first_format_still_opens():
    body = (ROOT / "tests/formats/claimed-card-1.md").read_text()
    record = read_stored(Card, read_marker(body).json).record
    work = record.work
    assert (work.claim.number, work.claim.session, work.claim.replaced) == (2, "b", ("a",))
    assert (work.handoff.outcome, work.weight, str(work.pulls[0])) == (
        "done",
        "heavy",
        "acme/app#2",
    )
    assert record.research.tally == "1 contradicted, 1 measured"
