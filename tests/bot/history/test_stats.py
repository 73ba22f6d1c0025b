"""Each measure, after a story with the real App. The right values are worked out from the story."""

import pytest

from tests.scenarios.adoption.test_adoption import DASHBOARD, merged_task
from tests.scenarios.claims.steps import BRIEF, claimed_task, ready_task
from tests.world import AGENTS

HOUR = 3600


@pytest.fixture
def measures(data):
    """By name and group: a share as (count, of), and times as (count, running, median, p90)."""

    def brief(figure):
        if "of" in figure:
            return figure["count"], figure["of"]
        spans = (figure["median_seconds"], figure["p90_seconds"])
        return figure["count"], figure["running"], *(s and round(s / HOUR) for s in spans)

    async def measures(since="10d", period="current"):
        found = (await data("stats", "--since", since))["measures"]
        return {" ".join(filter(None, (m["name"], m["group"]))): brief(m[period]) for m in found}

    return measures


async def test_ownership_stalls_and_wakes_beside_the_period_before(world, measures, run):
    early = await world.lead.open_issue(labels=["next:qa", "wake:now"])
    await world.advance(hours=4)
    await world.qa.comment(early, "/park 52w")
    await world.advance(days=10)

    slow, slower, _ = [
        await world.lead.open_issue(labels=[f"next:{owner}", "wake:now"])
        for owner in ("qa", "qa", "dev")
    ]
    await world.visitor.open_issue("Nobody's")
    await world.advance(hours=30)
    await world.qa.comment(slow, "/park 52w")
    await world.qa.comment(slower, "Talk is no action.")
    await world.advance(hours=10)
    await world.qa.comment(slower, "/close a duplicate")
    await world.advance(hours=60)
    assert await world.reports()

    now, before = await measures(), await measures(period="previous")
    assert (now["owned"], before["owned"]) == ((3, 4), (1, 1))
    assert (now["stalled"], before["stalled"]) == ((2, 4), (0, 1))
    assert (now["wake-to-action"], before["wake-to-action"]) == ((3, 1, 40, 100), (1, 0, 4, 4))
    assert (now["time-stalled"], before["time-stalled"]) == ((4, 2, 46, 76), (0, 0, None, None))
    assert {name: figure for name, figure in now.items() if "-by-" in name} == {
        "time-stalled-by-cause overdue": (3, 1, 16, 76),
        "time-stalled-by-cause no-owner": (1, 1, 76, 76),
        "time-stalled-by-owner qa": (2, 0, 11, 16),
        "time-stalled-by-owner dev": (1, 1, 76, 76),
        "time-stalled-by-owner operator": (1, 1, 76, 76),
    }

    shown = (await run("stats", "acme/app", "--since", "10d")).out
    rows = [" ".join(line.split()) for line in shown.splitlines()]
    assert "with owner and wake 75% 3 of 4 100% 1 of 1 ···███ ███▇▆▆" in rows
    assert "leases expired no cases no cases ······ ······" in rows
    assert max(map(len, shown.splitlines())) <= 80


async def test_a_wait_that_outlasts_its_period_is_cut_off_there(world, measures):
    item = await world.lead.open_issue(labels=["next:qa", "wake:now"])
    await world.advance(hours=30)
    await world.qa.comment(item, "/park 52w")
    await world.advance(hours=4)
    assert (await measures("1d", "previous"))["wake-to-action"] == (1, 1, 10, 10)


async def test_approval_to_merge_leaves_out_an_approval_that_a_push_overtook(world, measures):
    quick, pushed, waiting = [await world.dev.open_pull() for _ in range(3)]
    await world.advance(minutes=1)
    for pull in (quick, pushed, waiting):
        await world.qa.review(pull)
    await world.advance(hours=2)
    await world.lead.merge(quick)
    await world.dev.push(pushed)
    await world.advance(hours=3)
    await world.qa.review(pushed)
    await world.advance(hours=4)
    await world.lead.merge(pushed)
    assert (await measures())["approval-to-merge"] == (3, 1, 4, 9)


async def test_leases_and_heavy_work(team, measures):
    await team.set_policy(AGENTS.replace("[backend], max", "[backend, docs], max"))
    await claimed_task(team, f"{BRIEF}\n### Weight\n\nheavy\n")
    released = await claimed_task(team)
    await team.codex.comment(released, "/handoff released not now")
    await team.advance(hours=3)
    await team.codex.comment(await ready_task(team, owner="docs"), "/claim")
    found = await measures()
    assert (found["leases-expired"], found["heavy"]) == ((1, 2), (1, 3))
    assert (found["heavy-by-lane backend"], found["heavy-by-lane docs"]) == ((1, 2), (0, 1))


async def test_closes_without_evidence_and_their_reopening(team, measures):
    bare, undone, shown, by_hand = [
        await team.lead.open_issue(labels=["next:codex", "wake:3d"]) for _ in range(4)
    ]
    for item in (bare, undone):
        await team.codex.comment(item, "/close done it works")
    await team.codex.comment(shown, f"/close done see #{bare.number}")
    await team.lead.comment(by_hand, "/close done it works")
    await team.advance(hours=1)
    await team.lead.edit(undone, state="open")
    found = await measures()
    assert (found["closes-without-evidence"], found["reopened"]) == ((2, 3), (1, 2))


async def test_an_item_that_was_due_for_a_whole_session(team, measures):
    first, second, _ = [
        await team.lead.open_issue(labels=["next:codex", "wake:now"]) for _ in range(3)
    ]
    await team.lead.open_issue("Not due", labels=["next:codex", "wake:4w"])
    for item in (first, second):
        await team.advance(minutes=10)
        await team.codex.comment(item, "/park 3d session=one")
    assert (await measures())["untouched"] == (0, 0)
    await team.advance(hours=3)
    assert (await measures())["untouched"] == (1, 3)


async def test_stages_of_evidence_never_stand_in_for_each_other(world, measures):
    (active, _), (used, _) = await merged_task(world), await merged_task(world)
    await world.advance(hours=1)
    await world.dev.comment(active, f"/evidence activation {DASHBOARD}")
    await world.dev.comment(used, f"/evidence behavior {DASHBOARD}")
    assert {n: share for n, share in (await measures()).items() if n.startswith("evidence")} == {
        "evidence implementation": (2, 2),
        "evidence activation": (1, 2),
        "evidence behavior": (1, 2),
        "evidence outcome": (0, 2),
    }


async def test_nothing_is_shown_as_a_share_of_nothing(world, run):
    await world.set_policy("ignore: {labels: [chat]}")
    await world.dev.open_issue(labels=["chat"])
    world.sandbox.requests.clear()
    ran = await run("stats", "acme/app")
    assert (ran.code, "%" in ran.out, "Items: 0," in ran.out) == (0, False, True)
    assert not any(request.is_write for request in world.sandbox.requests if not request.by_app)
