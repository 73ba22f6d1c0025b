import asyncio
import itertools
from collections import Counter

from bot.github import Unavailable


async def test_a_lost_reply_makes_no_second_issue_or_comment(world, monitor):
    world.env["WAKELINE_LIST_LAG"] = "1"
    await world.restart()
    await world.advance(seconds=3)
    for id, match in (("a", "POST /issues"), ("b", "POST /comments")):
        await world.faults(list_lag=1, next=[{"fault": "lost_reply", "match": match}])
        sending = asyncio.ensure_future(monitor.send(id, group="web"))
        await world.until(lambda: any(each.status == 502 for each in world.sandbox.requests))
        await world.control("clock", advance=3)
        item = (await sending).item
        world.sandbox.requests.clear()
    await world.recover()
    assert len(await monitor.issues()) == len(await world.app_comments(item, "relay")) == 1


def story(group):
    """A signal opens an issue, a second joins it, and both end."""
    statuses = ("firing", "resolved")
    return [{"id": group + id, "group": group, "status": it} for it in statuses for id in "ab"]


async def crashes_after(world, monitor, writes):
    """From some write on, the App writes nothing. Says whether the story got that far."""
    [installation], made = world.engine.installations.values(), itertools.count()

    async def die():
        if next(made) >= writes:
            raise Unavailable("The App died")

    installation.gateway.before_write = die
    for signal in story(str(writes)):
        await monitor.send(**signal)
        await world.settle()
    return next(made) > writes


async def test_a_crash_at_any_write_leaves_exactly_one_issue(world, monitor):
    for signal in story("makes the labels"):
        await monitor.send(**signal)
    await world.settle()
    for writes in itertools.count():
        if not await crashes_after(world, monitor, writes):
            break
        await world.restart()
        [item] = {(await monitor.send(**signal)).item for signal in story(str(writes))}
        assert await monitor.states() == ["closed"] * (writes + 2)
        assert len(await world.app_comments(item, "relay")) == 3
        await world.control("clock", advance=60)  # For the write quota.
    assert writes > 6


async def test_a_storm_keeps_to_the_quota_leaves_room_and_loses_nothing(world, monitor):
    item = await world.dev.open_issue()
    async with world.counting() as made:
        replies = await asyncio.gather(*(monitor.send(id) for id in range(1000)))
        await world.dev.comment(item, "/own keep working")
        pull = await world.dev.open_pull()
    assert await world.check(pull) == "pending"
    assert (await world.record(item)).owner == "dev"
    assert {request.status for request in made} <= {200, 201}
    assert len(made) < 400
    statuses = Counter(reply.status for reply in replies)
    assert set(statuses) == {201, 503}
    assert all("Retry-After" in reply.headers for reply in replies if reply.status == 503)
    titles = {issue["number"]: issue["title"] for issue in await monitor.issues()}
    acknowledged = {id: reply.item for id, reply in enumerate(replies) if reply.status == 201}
    assert titles == {item.number: f"{id} is down" for id, item in acknowledged.items()}
    refused = await monitor.send(999)
    await world.advance(seconds=int(refused.headers["Retry-After"]) + 3600)
    assert (await monitor.send(999)).status == 201


async def test_a_storm_in_one_group_shares_comments(world, monitor):
    replies = await asyncio.gather(*(monitor.send(id, group="web") for id in range(300)))
    for id, reply in enumerate(replies):
        assert reply.status != 503 or (await monitor.send(id, group="web")).status == 200
    assert len(await monitor.issues()) == 1
    item = (await monitor.send(0)).item
    assert "300 signals" in await world.card(item)
    assert len(await world.app_comments(item, "relay")) < 50
