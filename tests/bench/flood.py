"""A maintainer's command and rejection, on a quiet repository and under a visitor's flood."""

import asyncio
import itertools
import statistics
import time

from bot.demo.people import Item
from tests.bench.latency import pass_on
from tests.bench.rig import at_rest, serving
from tests.bench.table import Row
from tests.world import World

SAMPLES, DRAFTS = 15, 5
PUSHES, COMMENTS = 455, 430
"""Before the timing starts. The flood then goes on."""
PACE = 0.05
MOST = 2


async def measure():
    """GitHub's limits and the App's budget are on, since they are what a flood attacks."""
    async with World.set({"WAKELINE_LIST_LAG": "0"}) as github:
        with serving(github) as serve:
            await at_rest(serve)
            github.sandbox.webhook_url = f"{serve.url}/webhook"
            quiet, flooded = [await prepare(github) for _ in range(2)]
            usual = await time_maintainers(github, *quiet)
            visitor = await Visitor.arrive(github)
            await visitor.flood(range(PUSHES), range(COMMENTS))
            flooding = asyncio.create_task(visitor.flood(itertools.count(), itertools.count()))
            under_flood = await time_maintainers(github, *flooded)
            assert not flooding.done(), flooding.exception()
            flooding.cancel()
    return list(map(compared, ("A maintainer's command", "A rejection"), usual, under_flood))


def compared(what, usual, flooded):
    result = f"{flooded / usual:.1f} times ({usual:.0f} to {flooded:.0f} ms)"
    target = f"at most {MOST} times"
    return Row(f"{what} under a visitor's flood", result, target, flooded <= MOST * usual)


class Visitor:
    def __init__(self, person, drafts):
        self._person, self._drafts = person, drafts

    @classmethod
    async def arrive(cls, github):
        await github.control("repos", repo="visitor/app", fork_of="acme/app")
        drafts = []
        for name in (f"idea-{n}" for n in range(DRAFTS)):
            await github.visitor.push(Item("visitor/app", 0, name))
            wanted = {"title": name, "head": f"visitor:{name}", "base": "main", "draft": True}
            pull = await github.visitor.send("POST", "/repos/acme/app/pulls", **wanted)
            drafts.append(Item("acme/app", pull["number"], name))
        return cls(github.visitor, drafts)

    async def flood(self, pushes, comments):
        for push, comment in itertools.zip_longest(pushes, comments):
            draft = self._drafts[push % DRAFTS]
            await self._person.push(Item("visitor/app", 0, draft.branch))
            if comment is not None:
                await self._person.comment(draft, "/help")
            await asyncio.sleep(PACE)


async def prepare(github):
    """Enrolled issues and approved pull requests, made slowly enough for the minute's limit."""
    issues, pulls = [], []
    for _ in range(SAMPLES):
        await github.control("clock", advance=120)
        issues.append(await github.dev.open_issue())
        await pass_on(github, issues[-1], "lead")
        pulls.append(await github.dev.open_pull())
        await give_verdict(github, pulls[-1], "APPROVE", "success")
    await github.control("clock", advance=120)
    return issues, pulls


async def time_maintainers(github, issues, pulls):
    """Medians, in milliseconds."""
    commands, rejections = [], []
    for issue, pull in zip(issues, pulls, strict=True):
        await asyncio.sleep(0.3)  # For the writes that follow the one that was timed.
        commands.append(await pass_on(github, issue, "qa"))
        await asyncio.sleep(0.3)
        rejections.append(await give_verdict(github, pull, "REQUEST_CHANGES", "failure"))
    return statistics.median(commands), statistics.median(rejections)


async def give_verdict(github, pull, event, conclusion):
    repo, head = github.sandbox.world.repo(pull.repo), await github.head(pull)
    start = time.perf_counter()
    await github.qa.review(pull, event, "Read.")
    async with asyncio.timeout(30):
        while conclusion not in (
            run.conclusion for suite in repo.suites[head] for run in suite.runs
        ):
            await asyncio.sleep(0.001)
    return (time.perf_counter() - start) * 1000
