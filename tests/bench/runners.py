"""`wakeline run` and `open-work watch`: how soon they start, and what they cost."""

import asyncio
import random
import statistics
import time

from bot.demo.people import Item
from tests.bench.crew import CODEX, DROID, crew
from tests.bench.table import Row, at_most, under
from tests.world import World

APP = "wakeline[bot]"
MANY = 12
HOURLY_LIMIT, CREATIONS_AN_HOUR = 5000, 500
APPS, TASKS_EACH = 5, 4
WAITING = 100


async def wake():
    times = await asyncio.gather(*map(waits_for_an_agent, range(APPS)))
    times = [each for some in times for each in some]
    p95 = statistics.quantiles(times, n=20, method="inclusive")[18]
    aside = f" (median {statistics.median(times):.1f} s)"
    return [under(f"From ready to the agent's process, p95 of {len(times)}", p95, 20, "s", aside)]


async def waits_for_an_agent(seed):
    """The App and the runner have their default settings, so each paces its writes."""
    times, chance = [], random.Random(seed)
    async with crew(lambda: World.set({"WAKELINE_WRITE_INTERVAL": "1"})) as it:
        await it.watching([await it.runner()])
        for count in range(1, TASKS_EACH + 1):
            task = await it.task("next:backend")
            await asyncio.sleep(chance.uniform(0, 5))  # Anywhere between two probes.
            ready_at = time.time()
            await it.world.lead.label(task, "state:ready")
            await it.until(lambda count=count: len(it.notes("finished")) == count)
            times.append(it.notes("began")[-1]["at"] - ready_at)
    return times


async def idle():
    """304s are free, so an hour can be played quickly: only what time itself causes is counted."""
    async with crew() as it:
        for _ in range(WAITING):
            await it.task("next:codex", "wake:2w")
        await it.world.settle()
        quick = {"WAKELINE_POLL_INTERVAL": "0.5"}
        runners = [await it.runner(**quick) for _ in range(MANY // 2)]
        for _ in range(MANY // 2):
            it.command("bot.openwork", "watch", "--exec", f"touch {it.folder}/started", **quick)
        await it.watching(runners)
        await quiet(it, 10)
        await quiet(it, 0)
        it.world.sandbox.requests.clear()
        for _ in range(6):
            await quiet(it, 600)
        made = [request for request in it.world.sandbox.requests if request.who == CODEX]
        points = sum(request.cost for request in made if request.route == "/graphql")
        rest = sum(request.cost for request in made) - points
        started = len(it.notes("began")) + (it.folder / "started").exists()
        assert all(process.alive for process in it.processes)
        memory = max(runner.megabytes() for runner in runners)
    share, aside = max(points, rest) / HOURLY_LIMIT * 100, f"{points} GraphQL points, {rest} REST"
    name = f"{MANY} idle runners and watchers on one token, for an hour"
    return [
        at_most(f"{name}: commands started", started, 0),
        Row(f"{name}: share of its limits", f"{share:.1f}% ({aside})", "under 5%", share < 5),
        under(f"Memory of an idle runner, with {WAITING} items", memory, 80, "MB"),
    ]


async def quiet(it, seconds):
    """Move the clock, and wait until there have been only 304s for several rounds of probes."""
    await it.world.advance(seconds=seconds)
    start, enough = len(it.world.sandbox.requests), MANY * 3 * 4

    def only_probes():
        latest = [each for each in list(it.world.sandbox.requests)[start:] if each.who == CODEX]
        return [each.status for each in latest[-enough:]] == [304] * enough

    await it.until(only_probes)


async def races():
    return [await race_of_pickers(), await race_of_runners()]


async def race_of_pickers():
    async with crew() as it:
        tasks = await it.ready_tasks(MANY)
        for n, token in enumerate([CODEX, DROID] * (MANY // 2)):
            it.command("bot", "claim", "--next", "--session", f"s{n}", token=token)
        await it.until(lambda: not any(process.alive for process in it.processes))
        return claims_per_task(f"{MANY} `claim --next` at once", it, tasks)


async def race_of_runners():
    async with crew() as it:
        await it.watching([await it.runner(token=t) for t in [CODEX, DROID] * (MANY // 2)])
        tasks = await it.ready_tasks(MANY)
        await it.until(lambda: all("state:in-review" in it.labels(task) for task in tasks))
        return claims_per_task(f"{MANY} runners", it, tasks)


def claims_per_task(who, it, tasks):
    claims = it.commands("claim", "runner start")
    won = sum(not claim.refused for _, claim in claims)
    ratio, name = len(claims) / won, f"Claim comments per task won: {who}"
    met = ratio < 1.3 and won >= len(tasks)
    return Row(name, f"{ratio:.2f} ({len(claims)} for {won})", "under 1.3", met)


async def writes():
    """A client's usage is known only after its handoff, so it takes a comment and a card's edit."""
    plain, client = await writes_of_a_task(as_client=False), await writes_of_a_task(as_client=True)
    return [
        cost("the App's", plain[APP], 4, 13),
        cost("the agent's", plain[CODEX], 3, 4),
        cost("the App's, with `--agent`", client[APP], 4, 14),
        cost("the agent's, with `--agent`", client[CODEX], 4, 5),
    ]


async def writes_of_a_task(as_client):
    """By account. The second task counts, since the first also creates the labels."""
    async with crew() as it:
        runner = await it.runner("pull", as_client=as_client, WAKELINE_POLL_INTERVAL="0.2")
        await it.watching([runner])
        await from_ready_to_merged(it)
        made = [request for request in await from_ready_to_merged(it) if request.is_write]
    return {who: [request for request in made if request.who == who] for who in (APP, CODEX)}


async def from_ready_to_merged(it):
    world, task, before = it.world, await it.task(), len(it.notes("finished"))
    await world.settle()
    world.sandbox.requests.clear()
    await world.lead.label(task, "state:ready", "next:backend")
    await it.until(lambda: it.processes[0].log.read_text().count('"ended"') > before)
    await world.advance(hours=1)  # The reviewer acts when called, and not before.
    pull = Item(task.repo, task.number + 1)
    await world.lead.review(pull)
    await world.settle()
    await world.lead.merge(pull)
    await it.until(lambda: "state:done" in it.labels(task))
    await world.settle()
    return list(world.sandbox.requests)


def cost(whose, made, most_creating, most_writes):
    creating = sum(request.creates for request in made)
    return Row(
        f"Content-creating requests from ready to merged: {whose}",
        f"{creating} of {len(made)} writes: {CREATIONS_AN_HOUR // creating} tasks an hour, "
        f"or {CREATIONS_AN_HOUR // len(made)} if GitHub counts every write",
        f"at most {most_creating} of {most_writes}",
        creating <= most_creating and len(made) <= most_writes,
    )
