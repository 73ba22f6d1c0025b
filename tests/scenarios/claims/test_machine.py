"""Whatever agents, people, the clock and outages do, the promises about claims hold.

`WAKELINE_TEST_RUNS=200` makes it search for longer.
"""

import asyncio
import os
from collections import Counter
from contextlib import AsyncExitStack, suppress

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from bot.github import GitHubError
from bot.workqueue.queue import Later
from contracts.claims.model import Work
from contracts.core.markers import read_marker
from contracts.ledger.card import Page
from contracts.ledger.card_parser import read_stored
from tests.scenarios.claims.steps import ready_task
from tests.world import AGENTS, World

LIMITS = {"codex": 2, "droid": 1}
FIRST_HOLDERS = ("codex", "droid", "codex")
WRITTEN = ("done", "failed", "blocked", "released")

tasks = st.integers(0, 2)
agents = st.sampled_from(list(LIMITS))
sessions = st.sampled_from(["", "", " session=a", " session=b"])
AGENTS_SAY = [
    "/handoff done Written up.",
    "/handoff failed Too hard.",
    "/handoff blocked No key. wake=3h",
    "/handoff released No time.",
    "/renew",
    "Still going.",
    "/park 3h",
    "/own finish it",
    "/not-mine Wrong skills.",
    "/research Why?",
    "/finding measured 4 s, timed\n/research done",
    "/close done Finished.",
]
PEOPLE_SAY = ["/next droid", "/next dev", "/state backlog", "/state research", "/accept"]
LABELS = ["state:ready", "state:in-progress", "state:done", "next:codex", "wake:lease", "wake:3h"]


class Claims(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.runner, self.stack = asyncio.Runner(), AsyncExitStack()
        self.run = self.runner.run
        self.run(self.set_up())

    async def set_up(self):
        self.world = await self.stack.enter_async_context(World.set({"WAKELINE_LIST_LAG": "0"}))
        await self.world.start()
        for repo in ("acme/app", "acme/lib"):
            await self.world.set_policy(AGENTS, repo)
        repos = ("acme/app", "acme/app", "acme/lib")
        self.tasks = [await ready_task(self.world, repo=repo) for repo in repos]
        for task, agent in zip(self.tasks, FIRST_HOLDERS, strict=True):
            await getattr(self.world, agent).comment(task, "/claim")
        await self.world.settle()
        # Every run starts with an agent at its limit and a free task, which chance seldom gives.
        self.tasks.append(await ready_task(self.world, repo="acme/lib"))
        await self.world.droid.comment(self.tasks[-1], "/claim")

    def teardown(self):
        try:
            self.run(self.nothing_is_left_unwatched())
        finally:
            self.run(self.stack.aclose())
            self.runner.close()

    def say(self, who, task, text):
        self.run(getattr(self.world, who).comment(self.tasks[task], text))

    @rule(agent=agents, task=tasks, session=sessions)
    def claim(self, agent, task, session):
        self.say(agent, task, f"/claim{session}")

    @rule()
    def everyone_claims_everything(self):
        agents = [getattr(self.world, name) for name in LIMITS]

        async def race():
            await asyncio.gather(*(a.comment(t, "/claim") for t in self.tasks for a in agents))

        self.run(race())

    @rule(task=tasks, text=st.sampled_from(AGENTS_SAY), session=sessions)
    def the_likely_holder_acts(self, task, text, session):
        self.say(FIRST_HOLDERS[task], task, text + session)

    @rule(agent=agents, task=tasks, text=st.sampled_from(AGENTS_SAY))
    def any_agent_acts(self, agent, task, text):
        self.say(agent, task, text)

    @rule(task=tasks, text=st.sampled_from(PEOPLE_SAY))
    def a_person_steps_in(self, task, text):
        self.say("lead", task, text)

    @rule(task=tasks)
    def start_over(self, task):
        self.say("lead", task, "/state ready\n/next backend")
        self.say(FIRST_HOLDERS[task], task, "/claim")

    @rule(task=tasks, name=st.sampled_from(LABELS), on=st.booleans())
    def relabel(self, task, name, on):
        lead = self.world.lead
        with suppress(RuntimeError):  # It need not wear the label that is taken off.
            self.run((lead.label if on else lead.unlabel)(self.tasks[task], name))

    @rule(task=tasks, state=st.sampled_from(["closed", "open"]))
    def close_or_reopen(self, task, state):
        self.run(self.world.lead.edit(self.tasks[task], state=state))

    @rule(minutes=st.sampled_from([125, 70, 25 * 60]))
    def time_passes(self, minutes):
        self.run(self.world.advance(minutes=minutes))

    @precondition(lambda self: self.world.engine)
    @rule(task=tasks, agent=agents, at_once=st.booleans())
    def die_while_answering(self, task, agent, at_once):
        self.say(agent, task, "/claim")
        self.run(self.world.restart() if at_once else self.world.stop())

    @precondition(lambda self: not self.world.engine)
    @rule()
    def come_back(self):
        self.run(self.world.start())

    @invariant()
    def promises_hold(self):
        if self.world.engine:
            self.run(self.check())

    async def check(self):
        world, holders = self.world, Counter()
        for task in self.tasks:
            ledger, labels = await self.ledger(task), await world.labels(task)
            check_one_holder_and_one_handoff(ledger)
            record = await world.record(task)
            if claim := record.work and record.work.claim:
                holders[claim.actor] += 1
                assert {name for name in labels if "next:" in name} == {f"next:{claim.actor}"}
                assert labels & {"state:in-progress", "state:research"}
                assert (await world.issue(task))["state"] == "open"
                assert claim.until or "wake:lease" not in labels
                assert not claim.until or claim.until > ledger[-1].recorded_at
        assert all(holders[name] <= limit for name, limit in LIMITS.items())
        for _, setback in world.engine.setbacks():
            assert isinstance(setback.error, GitHubError | Later), setback.error

    async def ledger(self, task):
        pages = await self.world.app_comments(task, "page")
        parts = [read_stored(Page, read_marker(page["body"]).json) for page in pages]
        entries = (e for part in (*parts, await self.world.stored(task)) for e in part.ledger)
        return list({entry.seq: entry for entry in entries}.values())

    async def nothing_is_left_unwatched(self):
        if not self.world.engine:
            await self.world.start()
        await self.world.advance(hours=3)  # Past a lease, and the grace of a gap.
        await self.check()
        for task in self.tasks:
            if (await self.world.issue(task))["state"] == "open":
                record = await self.world.record(task)
                in_hand = record.owner and record.wake and record.wake.kind != "dead"
                assert in_hand or await self.world.codes(task)


def check_one_holder_and_one_handoff(ledger):
    held, last, begun = None, None, 0
    for entry in ledger:
        work = Work.model_validate(entry.change["work"]) if "work" in entry.change else None
        claim, handoff = (work.claim, work.handoff) if work else (held, last)
        accepted = entry.event.line.name if entry.event.kind == "command" else None
        accepted = None if entry.refused else accepted
        if held and claim:
            assert (claim.number, claim.actor) == (held.number, held.actor)
        if claim and not held:
            begun += 1
            assert (accepted, claim.number) == ("claim", begun)
        if accepted in ("claim", "renew"):
            assert claim.actor == entry.actor
        if held and not claim:
            assert handoff != last
            assert (handoff.claim.number, handoff.claim.actor) == (held.number, held.actor)
            assert (handoff.outcome in WRITTEN) == (accepted == "handoff")
            assert accepted != "handoff" or entry.actor == held.actor
        else:
            assert (handoff, accepted == "handoff") == (last, False)
        held, last = claim, handoff


TestClaims = seed(4)(Claims).TestCase
TestClaims.settings = settings(
    max_examples=int(os.environ.get("WAKELINE_TEST_RUNS", "3")),
    stateful_step_count=15,
    deadline=None,
    database=None,
    phases=[
        Phase.generate
    ],  # The App's threads of work interleave anew each time, so no shrinking.
    suppress_health_check=list(HealthCheck),
)
