"""One run as GitHub has it: posting its commands, and reading back what became of it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta

from bot.client.agenda import Agenda
from bot.client.next_task import Picker
from bot.client.poster import TIMEOUT, Answer, Poster
from bot.github import GitHubError, Unavailable
from bot.runner.events import Event
from bot.runner.options import Setup
from contracts.record import Record
from contracts.runs.lines import Report, runner_line
from contracts.runs.model import Run
from contracts.snapshot import Snapshot
from contracts.workflow.commands import CommandLine
from handlers.agenda.runnable import Start, starts
from handlers.claims.state import work_of
from handlers.runs.state import lapses_at, run_on, runs_of

RETRY = 15.0
"""Seconds between tries while GitHub is out of reach."""
SLOWEST_LOOK = 120.0
OWN_HANDOFFS = ("done", "failed", "blocked", "released")
_ENDINGS = ("command", "closed", "merged")


class RunCard:
    def __init__(self, setup: Setup, start: Start, agenda: Agenda, session: str) -> None:
        self._setup, self._start, self._agenda = setup, start, agenda
        self._ref, self._me, self.session = start.ref, start.item.me, session
        self._number: int | None = None
        self._expires_at = self._renew_at = agenda.at
        self.ended: Run | None = None
        self.is_gone = False
        """It has ended, or the item has. This stays so, whatever an older read says."""
        self.was_handed_off = self.was_ended_by_agent = False

    def now(self) -> datetime:
        return self._agenda.client.cache.gateway.now()

    @property
    def has_expired(self) -> bool:
        """Even if GitHub cannot be reached to say so: another runner may have the item by now."""
        return self.now() >= self._expires_at

    @property
    def is_lost(self) -> bool:
        return (self.is_gone or self.has_expired) and not self.was_handed_off

    @property
    def needs_renewal(self) -> bool:
        return self.now() >= self._renew_at

    async def open(self) -> Answer | None:
        """None if another runner was first. For a run that is open already, this renews it."""
        line, why = self._line(Report("start")), self._start.why
        picker = Picker.of(self._agenda, line, self._setup.settings.list_lag)
        if why == "ready" and self._start.ready:
            found = await picker.claim(TIMEOUT, among=[self._ref], wait=False)
            return await self._answered(*found) if found else None
        if not await self._is_as_listed():
            return None
        if not self._start.ready:
            return await self.post(Report("renew"))
        return await self.post(Report("start")) if await picker.first_at(self._ref) else None

    async def _is_as_listed(self) -> bool:
        """The agenda can be seconds old, and a refused command is noise on the item."""
        fresh = await self._setup.watch.reread(self._ref)
        for start in starts(fresh.items, fresh.index, fresh.at):
            if start.ref == self._ref:
                run = run_on(start.item.summary.record)
                return run.session == self.session if run else start.ready and self._start.ready
        return False

    async def post(self, report: Report) -> Answer:
        cache, lag = self._agenda.client.cache, self._setup.settings.list_lag
        poster = await Poster.on(cache, self._ref, lag)
        return await self._answered(
            poster, await poster.give(self._line(report), TIMEOUT, again=True)
        )

    async def close(self, report: Report) -> None:
        await self._through_outages(lambda: self.post(report))

    async def wait_for_github(self) -> None:
        get = self._agenda.client.cache.gateway.get
        with suppress(GitHubError):
            await self._through_outages(lambda: get("/repos/{owner}/{repo}", repo=self._ref.repo))

    async def _through_outages(self, request: Callable[[], Awaitable[object]]) -> None:
        """It tries until the run expires, which is an outcome too."""
        while True:
            try:
                await request()
                return
            except Unavailable:
                if self.has_expired or self._setup.options.once:
                    raise
                await asyncio.sleep(RETRY)

    async def keep_alive(self) -> None:
        while True:
            await asyncio.sleep(0.2)
            if self.needs_renewal and not self.is_gone:
                self._renew_at = self.now() + timedelta(seconds=RETRY)
                try:
                    await self.post(Report("renew"))
                except GitHubError as error:
                    self._warn(f"The lease was not renewed. {error}")

    async def read_back(self) -> None:
        try:
            self.follow(await self._setup.watch.reread(self._ref))
        except GitHubError as error:
            self._warn(str(error))

    def follow(self, agenda: Agenda) -> None:
        if summary := agenda.index.get(self._ref):
            self._see(summary.record, is_closed=bool(summary.closed_at))
        if self.ended and (snapshot := agenda.snapshots.get(self._ref)):
            self.was_ended_by_agent |= _was_ended_by(self._me.actor.account, self.ended, snapshot)

    def _see(self, record: Record, *, is_closed: bool) -> None:
        run, last = run_on(record), runs_of(record).last
        if run and run.session == self.session:
            self._number = run.number
            self._extend(lapses_at(record, self._me.policy) or run.until)
        if last and last.session == self.session:
            self.ended = last
        if self._number is None:
            return
        self.is_gone |= is_closed or bool(last and last.number >= self._number)
        handoff = work_of(record).handoff
        is_own = (
            handoff and handoff.claim.session == self.session and handoff.outcome in OWN_HANDOFFS
        )
        self.was_handed_off = bool(is_own or self.was_handed_off) and not is_closed

    def _extend(self, until: datetime) -> None:
        if until > self._expires_at:
            self._expires_at, self._renew_at = until, until - self._me.policy.durations.lease / 4

    async def _answered(self, poster: Poster, answer: Answer) -> Answer:
        """While the App is down, a second comment would only wait beside the first."""
        pause = RETRY
        if answer.outcome == "unanswered":
            self._warn(f"The App has not answered {answer.sent.url}. It may be down.")
        while answer.outcome == "unanswered" and not self._setup.options.once:
            await asyncio.sleep(pause)
            answer, pause = await poster.wait(answer, 0.1), min(2 * pause, SLOWEST_LOOK)
        if card := answer.snapshot.stored.card:
            self._see(card.record, is_closed=not answer.snapshot.open)
        return answer

    def _line(self, report: Report) -> CommandLine:
        actor = self._me.actor
        options = {"as": actor.name} if actor.shared else {}
        return runner_line(report.verb, options | {"session": self.session}, *report[1:])

    def _warn(self, reason: str) -> None:
        self._setup.tell(Event("warning", reason, item=str(self._ref)))


def _was_ended_by(account: str, run: Run, snapshot: Snapshot) -> bool:
    ledger = snapshot.stored.ledger
    events = (*(entry.event for entry in ledger), *snapshot.timeline.events)
    last = [event for event in events if event.at == run.ended_at and event.kind in _ENDINGS]
    return run.outcome == "done" and bool(last) and last[-1].account == account
