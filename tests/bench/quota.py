"""Requests to GitHub, signing in aside, as the sandbox logs them."""

from tests.backlog import enrol
from tests.bench.rig import unlimited_github
from tests.bench.table import at_most
from tests.bot.engine.test_budgets import warm_issue, writes
from tests.scenarios.board.steps import POLICY as WITH_A_BOARD

ITEMS = 1000
COLD = f"Requests: cold sweep of {ITEMS:,} items"


async def measure():
    return [*await while_running(), *await not_enrolled(), await enrolled()]


async def while_running():
    async with unlimited_github() as world:
        await world.start()
        issue = await warm_issue(world)
        command = await count(world, world.dev.comment(issue, "/next qa"))
        talk = await count(world, world.visitor.comment(issue, "Thanks!"))
        echo = await echoes(world, issue)
        idle = await idle_sweep(world)
        await world.set_policy(WITH_A_BOARD)
        return [
            at_most("Requests: a warm command", command, 3),
            at_most("Requests: talk", talk, 1),
            at_most("Requests: the App's own echo", echo, 0),
            at_most("Requests: an idle sweep of a repository", idle, 1),
            at_most("Requests: an idle sweep with a board", await idle_sweep(world), 2),
        ]


async def count(world, action):
    async with world.counting() as requests:
        await action
    return len(requests)


async def echoes(world, issue):
    """Every read that a command causes, past the one for the command itself."""
    async with world.counting() as requests:
        await world.dev.comment(issue, "/next lead")
    return sum(not request.is_write for request in requests) - 1


async def idle_sweep(world):
    for _ in range(2):
        await world.advance(minutes=5)
    return await count(world, world.advance(minutes=5))


async def not_enrolled():
    async with unlimited_github() as github:
        await github.control("issues", repo="acme/app", count=ITEMS)
        await github.advance(days=2)
        async with github.counting() as first:
            await github.sweep_once()
        later = await count(github, github.sweep_once())
    aside = f", of which {len(writes(first))} are writes"
    return [
        at_most(f"{COLD}, not enrolled, all stalled", later, 15, " (actions/stale, quoted: 15)"),
        at_most("Requests: the same, when it also opens the first report", len(first), 15, aside),
    ]


async def enrolled():
    async with unlimited_github() as github:
        await enrol(github, ["acme/app"], ITEMS)
        made = await count(github, github.sweep_once())
    aside = f" (actions/stale, quoted: 215, or {215 / made:.0f} times as many)"
    return at_most(f"{COLD}, all enrolled, a tenth stalled", made, 30, aside)
