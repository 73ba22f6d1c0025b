"""The runner's loop: each time the agenda may have changed, fill the free slots from it."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from bot.client.agenda import Agenda
from bot.runner.checkout import Checkout, checkouts
from bot.runner.cleanup import Cleanup
from bot.runner.events import Event
from bot.runner.job import Job, Result
from bot.runner.limits import Breaker, DailyCap, Hold
from bot.runner.options import Setup
from bot.runner.pause_label import create_pause_label
from bot.runner.take_back import take_back
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.runs.model import PAUSE_LABEL
from handlers.agenda.runnable import Start, starts
from handlers.runs.state import paused_by, resting_until, run_on

NEXT_TRY, LATEST_TRY = 10.0, 3600.0
"""Seconds until an item is tried again, if no run began on it. Each refusal doubles it."""
TO_STOP = 30.0
"""Seconds for the runs to push and to end, when the runner is told to stop."""


class Runner:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._options, self._watch = setup, setup.options, setup.watch
        self._jobs: dict[ItemRef, tuple[Job, asyncio.Task[Result]]] = {}
        self._breaker, self._cleanup = Breaker(), Cleanup(setup)
        self._not_before: dict[ItemRef, datetime] = {}
        self._refusals: Counter[ItemRef] = Counter()
        self._left: set[ItemRef] | None = None
        """With --once, the items that were there at the start, and have not been tried."""
        self._said: set[object] = set()
        self._alarm: datetime | None = None
        self._unfit: Hold | None = None
        """For good, and with no exit, after which a service would spend more runs."""
        self.missed_answers = False

    @property
    def has_tripped(self) -> bool:
        return self._breaker.is_on_trial or self._unfit is not None

    async def run(self) -> None:
        is_set_up = False
        try:
            async for agenda in self._watch:
                if not (is_set_up or agenda.is_stale):
                    is_set_up = True
                    await _require_own_token(agenda, self._options.repo)
                    await create_pause_label(agenda, self._options.repo)
                    if taken := await take_back(self._setup, agenda):
                        self._watch.look_again(*taken)
                        continue
                self._collect(agenda.at)
                self._step(agenda)
                self._set_alarm(agenda.at)
                await self._cleanup.sweep(agenda)
                if self._options.once and not self._jobs:
                    self.missed_answers |= agenda.is_stale
                    return
        finally:
            await self._wind_down()

    def _step(self, agenda: Agenda) -> None:
        self._say_what_is_new(agenda)
        for job, _ in self._jobs.values():
            job.card.follow(agenda)
            if paused_by(agenda.index, self._options.repo):
                job.stop("Runners were paused.")
        if agenda.is_stale:
            return
        if self._options.once and self._left is None:
            self._left = {item.summary.ref for item in agenda.items}
        cap = self._cap(agenda)
        for start, checkout in self._due(agenda):
            if self._room(agenda, cap) <= 0:
                break
            self._launch(start.ref, Job(self._setup, start, agenda, checkout, cap))

    def _launch(self, ref: ItemRef, job: Job) -> None:
        self._jobs[ref] = job, (task := asyncio.create_task(job.run()))
        task.add_done_callback(lambda _: self._watch.look_again(ref))

    def _due(self, agenda: Agenda) -> Iterator[tuple[Start, Checkout]]:
        for start in starts(agenda.items, agenda.index, agenda.at):
            ref, not_before = start.ref, self._not_before.get(start.ref, agenda.at)
            if ref in self._jobs or (self._left is not None and ref not in self._left):
                continue
            if agenda.at < not_before:
                self._wake_at(not_before)
            elif (checkout := self._checkout(start, agenda)) is None:
                self._wake_at(start.not_before)
            elif self._setup.workspace.is_free(checkout.number):
                yield start, checkout
            else:
                self._wake_at(agenda.at + timedelta(seconds=NEXT_TRY))

    def _checkout(self, start: Start, agenda: Agenda) -> Checkout | None:
        """An open run is resumed if it began in this clone. A live runner would have its lock."""
        if start.ready:
            return checkouts(start, agenda)[0]
        run, has_made = run_on(start.item.summary.record), self._setup.workspace.has_made
        if run is None:
            return None
        return next(
            (it for it in checkouts(start, agenda) if has_made(run.session, it.number)), None
        )

    def _room(self, agenda: Agenda, cap: DailyCap) -> int:
        if self._hold(agenda):
            return 0
        slots = 1 if self._breaker.is_on_trial else self._slots(agenda)
        uncounted = sum(not job.is_counted for job, _ in self._jobs.values())
        return min(slots - len(self._jobs), cap.room(agenda.at) - uncounted)

    def _collect(self, now: datetime) -> None:
        for ref, (_, task) in list(self._jobs.items()):
            if task.done():
                del self._jobs[ref]
                self._note(ref, task.result(), now)

    def _note(self, ref: ItemRef, result: Result, now: datetime) -> None:
        if self._left is not None:
            self._left.discard(ref)
        self.missed_answers |= result.kind == "unanswered"
        if result.kind == "ran":
            self._breaker.worked()
        elif result.kind == "unfit":
            self._unfit = Hold(result.why)
        elif result.kind == "misfired":
            self._breaker.failed(ref, result.why, now)
        elif result.why and not self._refusals[ref]:
            self._setup.tell(Event("warning", result.why, item=str(ref)))
        if result.kind in ("refused", "unanswered"):
            self._refusals[ref] += 1
        elif result.kind != "passed":
            del self._refusals[ref]
            return
        wait = min(NEXT_TRY * 2 ** min(self._refusals[ref], 10), LATEST_TRY)
        self._not_before[ref] = now + timedelta(seconds=wait)

    def _hold(self, agenda: Agenda) -> Hold | None:
        repo, now = self._options.repo, agenda.at
        if item := paused_by(agenda.index, repo):
            return Hold(f"{item} has the label {PAUSE_LABEL}.")
        if until := resting_until(agenda.index, repo, name := agenda.actor[repo].actor.name, now):
            return Hold(f"{name} has met its usage limit.", until)
        return self._unfit or self._breaker.hold(now) or self._cap(agenda).hold(now)

    def _say_what_is_new(self, agenda: Agenda) -> None:
        """Each state is told when it begins."""
        news = [Event("warning", f"{it.source}: {it.why}") for it in agenda.unreachable]
        if not agenda.is_stale:
            news.append(self._state(agenda))
        for event in news:
            if event.reason not in self._said:
                self._setup.tell(event)
        self._said = {event.reason for event in news}

    def _state(self, agenda: Agenda) -> Event:
        if hold := self._hold(agenda):
            self._wake_at(hold.until)
            until = f" until {hold.until.astimezone():%a %H:%M}" if hold.until else ""
            return Event("paused", f"No work is taken{until}. {hold.reason}")
        repo, asked, slots = self._options.repo, self._options.jobs, self._slots(agenda)
        name = agenda.actor[repo].actor.name
        bound = f", not {asked}, since its max_claims is {slots}" if slots < asked else ""
        return Event("watching", f"{repo} as {name}, {slots} at a time{bound}.")

    def _slots(self, agenda: Agenda) -> int:
        me = agenda.actor[self._options.repo]
        if (agent := me.policy.actors.get(me.actor.name)) is None:
            raise InputError(
                f"The policy has no agent {me.actor.name} under `actors`. Add one, and name it "
                "with --as: an agent that ran as a person would take that person's turns."
            )
        return min(self._options.jobs, agent.max_claims)

    def _cap(self, agenda: Agenda) -> DailyCap:
        file = self._setup.workspace.starts(agenda.actor[self._options.repo].actor.name)
        return DailyCap(file, self._options.runs_per_day)

    def _wake_at(self, at: datetime | None) -> None:
        self._alarm = min(filter(None, (at, self._alarm)), default=None)

    def _set_alarm(self, now: datetime) -> None:
        if self._alarm:
            self._watch.look_again(after=max((self._alarm - now).total_seconds(), 0.1))
        self._alarm = None

    async def _wind_down(self) -> None:
        tasks = [task for _, task in self._jobs.values()]
        for job, _ in self._jobs.values():
            job.stop("Its runner was stopped.")
        try:
            if tasks:
                await asyncio.wait(tasks, timeout=TO_STOP)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


async def _require_own_token(agenda: Agenda, repo: str) -> None:
    """The App goes by the account, so the runs would be recorded as someone else's."""
    actor, viewer = agenda.actor[repo].actor, await agenda.client.viewer()
    if actor.kind == "agent" and actor.account != viewer:
        raise InputError(
            f"{actor.name} acts through {actor.account}, but the token is that of {viewer}. "
            "Set GH_TOKEN to the agent's own."
        )
