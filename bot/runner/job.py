"""One attempt at one item: take it, run the agent, push its work, and record the outcome."""

import asyncio
import signal
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal

from bot.client.agenda import Agenda
from bot.client.prompt import read_prompt
from bot.git.command import GitError
from bot.git.worktree import Worktree
from bot.github import GitHubError, Unavailable
from bot.runner.agent import Assignment, Ending
from bot.runner.card import RunCard
from bot.runner.checkout import Checkout, is_vouched, prepare
from bot.runner.environment import environment
from bot.runner.events import Event
from bot.runner.limits import DailyCap
from bot.runner.options import Setup
from bot.runner.process import AgentProcess, running
from bot.runner.screen import length
from bot.runner.workspace import Busy
from contracts.core.base import InputError
from contracts.runs.lines import Report
from contracts.runs.model import Usage
from contracts.snapshot import Snapshot
from handlers.agenda.runnable import Start
from handlers.runs.state import not_due, run_on
from handlers.views.plain_text import readable

WRAP_UP = 30.0
"""Seconds that an agent has to exit after its own handoff."""
QUICK = 60.0
"""Seconds. An agent that fails sooner, with nothing to push, never got going."""
USUAL_REST, SHORTEST_REST = timedelta(hours=1), timedelta(minutes=5)
"""After a usage limit with no time of reset, and after one whose time has all but passed."""
_KILLED = (-signal.SIGKILL, -signal.SIGTERM)


@dataclass(frozen=True)
class Result:
    """`passed`: another run has the item or its worktree. `misfired`: the agent never got going.
    `unfit`: nor will it, on any item, until a person has done what `why` says."""

    kind: Literal["ran", "misfired", "unfit", "stopped", "passed", "refused", "unanswered"]
    why: str = ""


class Job:
    def __init__(
        self, setup: Setup, start: Start, agenda: Agenda, checkout: Checkout, cap: DailyCap
    ) -> None:
        self._setup, self._start, self._agenda = setup, start, agenda
        self._checkout, self._cap, workspace = checkout, cap, setup.workspace
        run = run_on(start.item.summary.record)
        self.assignment = Assignment(
            item=start.ref,
            actor=start.item.me.actor.name,
            session=run.session if run else workspace.new_session(checkout.number),
            why=start.why,
            worktree=workspace.worktree(checkout.number).path,
            log=workspace.log(start.ref.number),
            notes=workspace.notes(checkout.number),
        )
        self.card = RunCard(setup, start, agenda, self.assignment.session)
        self.is_counted = False
        self._stopped_for: Report | None = None
        self._got_going = False
        self._fault = ""
        """Why it could not start. It can name local paths, so it is not posted."""
        self._remedy = ""

    def stop(self, reason: str) -> None:
        """End it early, through no fault of the agent's."""
        self._stopped_for = self._stopped_for or Report("stop", reason)

    async def run(self) -> Result:
        try:
            async with self._setup.workspace.hold(self._checkout.number) as mark:
                return await self._take(mark)
        except Busy:
            return Result("passed")
        except (GitHubError, InputError, OSError) as error:
            return Result("unanswered" if isinstance(error, Unavailable) else "refused", str(error))

    async def _take(self, mark: str) -> Result:
        if not await is_vouched(self._checkout, self._start, self._agenda):
            return Result("refused", "It is a fork's code, and no writer has vouched for its head.")
        if (answer := await self.card.open()) is None:
            return Result("passed")
        if answer.entry is None:
            return Result("unanswered")
        if answer.entry.refused:
            return Result("refused", readable(answer.entry.reason))
        self._cap.count(self.card.now())
        self.is_counted, began = True, time.monotonic()
        report = await self._work(answer.snapshot, mark)
        seconds = time.monotonic() - began
        try:
            if report.usage or report.until or not self.card.ended:
                await self.card.close(report)
        finally:
            result = self._conclude(report, seconds)
        return result

    async def _work(self, snapshot: Snapshot, mark: str) -> Report:
        renewing = asyncio.create_task(self.card.keep_alive())
        try:
            return await self._attempt(snapshot, mark)
        except (GitHubError, InputError, OSError) as error:
            self._fault = str(error)
            if isinstance(error, Unavailable):
                return Report("stop", "GitHub did not answer, so the agent was not started.")
            return Report("end", "The agent could not be started. Its runner's output says why.")
        finally:
            renewing.cancel()

    async def _attempt(self, snapshot: Snapshot, mark: str) -> Report:
        agent, session = self._setup.options.agent, self.assignment.session
        client, ref = self._agenda.client, self._start.ref
        prompt = await read_prompt(
            client, ref, session=session, snapshot=snapshot, tools=agent.has_tools
        )
        if not prompt.vouched:
            return Report("setup", "No writer has vouched for its text, so no agent was started.")
        tree, branch = await prepare(self._checkout, self._setup.workspace)
        if self._is_over():
            return self._stopped_for or Report("stop", "The run ended before its agent started.")
        if self._has_work(snapshot):
            report = await self._run_agent(prompt.text, mark)
        else:
            report = Report("end", "Its runner was killed after the agent had passed the turn on.")
        return report._replace(reason=f"{report.reason} {await self._save(tree, branch)}".strip())

    def _has_work(self, snapshot: Snapshot) -> bool:
        """A run that was cut off may lack only its end."""
        if self._start.ready or (card := snapshot.stored.card) is None:
            return True
        me = self._start.item.me
        return not not_due(card.record, me.actor.name, me.acts_for(card.record.owner), me.policy)

    async def _run_agent(self, prompt: str, mark: str) -> Report:
        began = time.monotonic()
        ending = await self._run_process(prompt, mark)
        if ending.is_forgotten:
            self._tell(
                Event("warning", "The client cannot resume its session, so it starts afresh.")
            )
            ending = await self._run_process(prompt, mark)
        self._remedy = ending.remedy
        return self._completed(ending.report, time.monotonic() - began)

    def _completed(self, report: Report, seconds: float) -> Report:
        """With what the client did not say."""
        if self._setup.options.agent.name and (usage := report.usage or Usage()).seconds is None:
            report = report._replace(usage=usage.evolve(seconds=round(seconds)))
        if report.verb != "limit":
            return report
        now = self.card.now()
        return report._replace(until=max(report.until or now + USUAL_REST, now + SHORTEST_REST))

    async def _run_process(self, prompt: str, mark: str) -> Ending:
        agent, task = self._setup.options.agent, self.assignment
        env, began = environment(task, self._setup.settings), time.monotonic()
        self._setup.workspace.clone.pin()
        async with running(
            agent.command(task), prompt, cwd=task.worktree, log=task.log, env=env, mark=mark
        ) as process:
            title, where = self._start.item.summary.title, str(task.worktree)
            self._tell(Event("started", task.why, title=title, pid=process.pid, worktree=where))
            cut_short = await self._supervise(process)
        code = await process.wait()
        self._got_going = bool(cut_short) or code in _KILLED or time.monotonic() - began > QUICK
        # A client that is told to stop exits with a code of its own, though nothing broke.
        ending = await asyncio.to_thread(agent.ending, task, -signal.SIGTERM if cut_short else code)
        return Ending(cut_short._replace(usage=ending.report.usage)) if cut_short else ending

    async def _supervise(self, process: AgentProcess) -> Report | None:
        """Until the agent exits, or else why it must."""
        limit, clock = self._setup.options.timeout, time.monotonic
        time_is_up = clock() + limit
        while process.returncode is None:
            # An agent that resolves or merges ends its own item, and has yet to say what it used.
            if is_done := self.card.was_handed_off or self.card.was_ended_by_agent:
                time_is_up = min(time_is_up, clock() + WRAP_UP)
            if self._stopped_for or (self.card.is_lost and not is_done):
                return self._stopped_for or Report("stop", "The item ended, or its claim was lost.")
            if is_done and clock() >= time_is_up:
                return Report("stop", "The agent was stopped, as its work was over.")
            if clock() >= time_is_up:
                return Report("end", f"The agent was stopped at its time limit of {length(limit)}.")
            with suppress(TimeoutError):
                async with asyncio.timeout(0.2):
                    await process.wait()
        return None

    def _is_over(self) -> bool:
        return self.card.is_lost or self._stopped_for is not None

    async def _save(self, tree: Worktree, branch: str | None) -> str:
        """The release waits out an outage, so the push that must come first does too."""
        with suppress(GitError):
            return await self._push(tree, branch)
        await self.card.wait_for_github()
        try:
            return await self._push(tree, branch)
        except GitError as error:
            self._tell(Event("warning", f"Its commits stay in {tree.path}. {error}"))
            return "Its commits could not be pushed, and are on its runner's machine."

    async def _push(self, tree: Worktree, branch: str | None) -> str:
        await self.card.read_back()
        self._got_going |= self.card.was_handed_off
        if not branch or self.card.is_lost:  # Whoever has the item now may be at work on it.
            return ""
        self._got_going |= (pushed := await tree.push_work(branch))
        return "Its commits were pushed." if pushed else ""

    def _conclude(self, report: Report, seconds: float) -> Result:
        run = self.card.ended
        outcome = run.outcome if run else None
        reason = self._fault or (run and run.reason) or report.reason
        self._tell(Event("ended", reason, outcome=outcome or "unknown", seconds=round(seconds, 1)))
        if outcome is None:
            return Result("unanswered")
        if outcome in ("failed", "setup") and self._remedy:
            return Result("unfit", self._remedy)
        if outcome in ("failed", "setup") and not self._got_going:
            return Result("misfired", self._fault or f"{reason} See {self.assignment.log}")
        return Result("ran" if outcome in ("done", "waiting", "failed") else "stopped")

    def _tell(self, event: Event) -> None:
        task = self.assignment
        log = str(task.log) if task.log.exists() else None
        self._setup.tell(replace(event, item=str(task.item), session=task.session, log=log))
