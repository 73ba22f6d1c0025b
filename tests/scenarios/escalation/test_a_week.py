"""Six agents and one person share an account. Two of the agents die."""

import re

from tests.scenarios.escalation.test_stopped_agents import BRIEF, announcements

LANES = {"api": ("api-1", "api-2"), "web": ("web-1", "web-2"), "docs": ("docs-1", "docs-2")}
POLICY = "operators: [lead]\nreview: {self: attested}\nactors:\n" + "".join(
    f"  {agent}: {{accounts: [lead], lanes: [{lane}]}}\n"
    for lane, agents in LANES.items()
    for agent in agents
)


class Job:
    """A task and its pull request. `calls` counts the turns that are rightly the person's."""

    def __init__(self, world, agent):
        self.world, self.lead, self.agent, self.calls = world, world.lead, agent, 0

    async def says(self, actor, item, command):
        await self.lead.comment(item, f"{command} as={actor}")
        await self.world.settle()

    async def is_with(self, owner):
        assert (await self.world.record(self.pull)).owner == owner
        self.calls += owner == "operator"
        assert len(await self.world.said(self.pull)) <= self.calls

    async def claim(self):
        labels = ["state:ready", f"next:{self.agent.partition('-')[0]}"]
        self.task = await self.lead.open_issue(body=BRIEF, labels=labels)
        await self.says(self.agent, self.task, "/claim")

    async def propose(self, checks):
        self.pull = await self.lead.open_pull(body=f"Closes #{self.task.number}", draft=True)
        await self.checks(checks)
        node = (await self.lead.send("GET", self.pull.pull_path))["node_id"]
        ready = "mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id})"
        await self.world.graphql(self.lead, ready + " { clientMutationId } }", id=node)

    async def checks(self, conclusion):
        run = {"name": "build", "head_sha": await self.world.head(self.pull)}
        path = f"/repos/{self.pull.repo}/check-runs"
        await self.world.person("github-actions[bot]").send(
            "POST", path, **run, status="completed", conclusion=conclusion
        )

    async def fix(self, **how):
        await self.world.advance(minutes=40)
        await self.lead.push(self.pull, **how)
        await self.checks("success")
        await self.is_with("operator")

    async def hand_off(self):
        await self.says(self.agent, self.task, f"/handoff done See #{self.pull.number}")

    async def verdict(self, command, reason=""):
        await self.world.advance(minutes=1)
        await self.says("lead", self.pull, f"{command} {await self.world.head(self.pull)} {reason}")

    async def merge(self):
        await self.verdict("/approve")
        await self.is_with("operator")
        await self.lead.merge(self.pull)
        assert "state:done" in await self.world.labels(self.task)
        assert await self.world.said(self.task) == []


async def red_checks(job):
    await job.propose("failure")
    await job.is_with(job.agent)
    await job.fix()
    await job.hand_off()


async def a_rejection(job):
    await job.propose("success")
    await job.hand_off()
    await job.is_with("operator")
    await job.verdict("/reject", "It needs a test.")
    await job.is_with(job.agent)
    await job.fix()
    await job.hand_off()


async def a_conflict(job):
    await job.propose("success")
    await job.hand_off()
    await job.is_with("operator")
    clash = {f"{job.pull.branch}.txt": "something else"}
    await job.world.control("push", repo=job.pull.repo, branch="main", files=clash)
    await job.world.advance(minutes=2)
    await job.is_with(job.agent)
    await job.fix(files=clash, merge="main")


async def death_with_a_claim(job):
    await job.world.advance(hours=2, minutes=10)
    dead, job.agent = job.agent, job.agent.replace("1", "2")
    await job.says(job.agent, job.task, "/claim")
    await job.propose("success")
    await job.hand_off()
    await job.is_with("operator")
    assert dead not in await reported_dead(job.world)
    await job.world.advance(minutes=49)
    assert dead in await reported_dead(job.world)


async def death_with_red_checks(job):
    await job.propose("failure")
    await job.is_with(job.agent)
    await job.world.advance(minutes=61)
    await job.is_with(job.agent.partition("-")[0])
    assert job.agent in await reported_dead(job.world)
    job.agent = job.agent.replace("1", "2")
    await job.says(job.agent, job.pull, "/own fix the build")
    await job.world.advance(minutes=60)
    await job.says(job.agent, job.task, "/claim")
    await job.fix()
    await job.hand_off()


async def reported_dead(world):
    told = await announcements(world)
    assert all(text.startswith("@lead, ") and "`stopped`" in text for text in told)
    return re.findall(r"`stopped`: `(.*?)`", "".join(told))


WEEK = [
    [("api-1", red_checks), ("web-1", a_rejection)],
    [("docs-1", a_conflict), ("api-1", death_with_a_claim)],
    [("web-1", death_with_red_checks)],
    [("docs-2", a_rejection), ("api-2", a_conflict)],
    [("web-2", red_checks)],
    [],
    [],
]


async def test_the_person_gets_no_agents_turn_and_hears_once_of_each_death(world):
    await world.set_policy(POLICY)
    for day, jobs in enumerate(WEEK):
        for agent, mishap in jobs:
            job = Job(world, agent)
            await job.claim()
            await mishap(job)
            await job.merge()
        await world.advance(seconds=until_morning(world))
        if day == 3:
            await world.restart()
    assert await reported_dead(world) == ["api-1", "web-1"]


def until_morning(world):
    day = 24 * 3600
    return day - (world.sandbox.world.clock.seconds() - 10 * 3600) % day
