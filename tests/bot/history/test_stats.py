"""`wakeline stats`, after a story with the real App. The right values come from the story."""

import pytest

from contracts.core.refs import ItemRef
from contracts.notifications.acts import Act

HOUR = 3600


@pytest.fixture
def measures(data):
    """By name and group: a share as (count, of), and times as (count, running, median, p90)."""

    def brief(figure):
        if "of" in figure:
            return figure["count"], figure["of"]
        spans = (figure["median_seconds"], figure["p90_seconds"])
        return figure["count"], figure["running"], *(s and round(s / HOUR) for s in spans)

    async def measures(period="current"):
        found = (await data("stats", "--since", "10d"))["measures"]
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


async def test_nothing_is_shown_as_a_share_of_nothing(world, run):
    await world.set_policy("ignore: {labels: [chat]}")
    await world.dev.open_issue(labels=["chat"])
    world.sandbox.requests.clear()
    ran = await run("stats", "acme/app")
    assert (ran.code, "%" in ran.out, "Items: 0," in ran.out) == (0, False, True)
    assert not any(request.is_write for request in world.sandbox.requests if not request.by_app)


async def test_a_mention_counts_as_acted_on_by_an_act_from_outside_github(world, run):
    pulls = []
    for _ in range(2):
        pulls.append(await world.dev.open_pull())
        await world.advance(minutes=10)
    item, head = ItemRef("acme/app", pulls[0].number), await world.head(pulls[0])
    await world.engine.receive_act(
        Act(account="lead", item=item, verb="approve", via="inbox", sha=head)
    )
    shown = (await run("stats", "acme/app")).out
    assert "lead 2 (50%)" in [" ".join(line.split()) for line in shown.splitlines()]
