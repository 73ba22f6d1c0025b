"""Seven ways to lose work. They are synthetic: written as scenarios, and taken from no repository.

Each plays its incident against the real App, and asserts what kept the work from being lost.
"""

from collections.abc import Callable
from typing import NamedTuple

from bot.demo.people import Item
from contracts.core.refs import ItemRef
from handlers.adoption import rules as adoption
from handlers.claims import commands as claims
from handlers.claims import expiry, research
from handlers.requests import settle
from handlers.review import turns
from handlers.signals import rules as signals
from tests.scenarios.claims.steps import BRIEF, HELD, READY, claimed_task, outcomes, ready_task
from tests.scenarios.requests.steps import asked
from tests.world import AGENTS

SETTINGS = {"WAKELINE_LIST_LAG": "0", "WAKELINE_SIGNAL_TOKEN": "for-the-monitor"}
POLICY = AGENTS + "review: {reviewers: [qa]}\n"


async def completion_with_no_handoff(world):
    """An agent says that it has finished, and ends its session."""
    task = await claimed_task(world)
    await world.codex.comment(task, "All done, and the tests pass.")
    await world.advance(hours=3)
    assert await world.labels(task) == READY
    assert await outcomes(world, task) == ["expired"]


async def answer_consumed_and_left(world):
    """An agent reads the answer to its question, and does nothing with it."""
    _, request, _ = await asked(world)
    await world.lead.comment(request, "/answer Yes, behind a flag.")
    await world.codex.comment(request, "/consume")
    await world.advance(hours=2)
    assert (await world.issue(request))["state"] == "open"
    assert "**consumed**" in await world.card(request)
    [report] = await world.reports()
    assert "`codex` let its time run out" in report["body"]
    assert f"`#{request.number}`" in report["body"]


async def research_detached(world):
    """A question is raised on a task, and the work starts on a model's guess."""
    task = await ready_task(world)
    await world.droid.comment(task, "/research Does the cache survive a restart?")
    await world.droid.comment(task, "/finding model It probably does.")
    await world.droid.comment(task, "/research done")
    await world.codex.comment(task, "/state ready")
    assert "state:research" in await world.labels(task)


async def built_and_never_adopted(world):
    """A merge closes the issue, and nobody ever switches the consumer over."""
    body = f"{BRIEF}\n### Consumers\n\nThe billing job.\n"
    task = await world.dev.open_issue(body=body, labels=["next:dev", "wake:3d"])
    pull = await world.dev.open_pull(body=f"Closes #{task.number}")
    await world.settle()
    await world.qa.comment(pull, f"/approve {await world.head(pull)}")
    await world.settle()
    await world.lead.merge(pull)
    await world.advance(days=2)
    assert (await world.issue(task))["state"] == "open"
    assert "unadopted" in await world.codes(task)


async def signal_lost_at_dispatch(world):
    """A monitor fires while webhooks are lost, sends again, and nobody looks."""
    await world.faults(webhooks_lost=1)
    [alarm] = {await send_signal(world), await send_signal(world)}
    await world.sweep()
    assert "look into this signal" in await world.card(alarm)
    await world.advance(days=2)
    assert [(it.code, it.owner) for it in await world.findings(alarm)] == [("overdue", "operator")]


async def send_signal(world):
    signal = {"repo": "acme/app", "source": "uptime", "id": "api-1", "title": "The API is down"}
    headers = {"Authorization": f"Bearer {SETTINGS['WAKELINE_SIGNAL_TOKEN']}"}
    async with world.session.post(
        f"{world.app_url}/signals", json=signal, headers=headers
    ) as reply:
        return Item(*ItemRef.parse((await reply.json())["item"]))


async def ownership_gone_after_pull(world):
    """A pull request is finished and approved, and everyone thinks that their part is over."""
    task, pull = await claimed_task(world), await world.codex.open_pull()
    await world.codex.comment(task, f"/handoff done in #{pull.number}")
    await world.settle()
    await world.qa.comment(pull, f"/approve {await world.head(pull)}")
    assert "next:operator" in await world.labels(pull)
    await world.advance(days=2)
    assert "unmerged" in await world.codes(pull)


async def restart_forgot_work(world):
    """The App and an agent both restart, and the agent's old session comes back to life."""
    task = await claimed_task(world, command="/claim session=first")
    async with world.outage():
        await world.codex.comment(task, "/claim session=second")
        await world.codex.comment(task, "/close I cannot find this work session=first")
    assert await world.labels(task) == HELD
    assert (await world.record(task)).work.claim.session == "second"


class Incident(NamedTuple):
    play: Callable
    rule: Callable
    """The rule without which the incident happens."""

    @property
    def name(self):
        return self.play.__name__.replace("_", "-")


INCIDENTS = (
    Incident(completion_with_no_handoff, expiry.lease_ended),
    Incident(answer_consumed_and_left, settle.consume),
    Incident(research_detached, research.guard_gate),
    Incident(built_and_never_adopted, adoption.adopt_on_merge),
    Incident(signal_lost_at_dispatch, signals.take_signal),
    Incident(ownership_gone_after_pull, turns.follow_turn),
    Incident(restart_forgot_work, claims.refuse_old_session),
)
