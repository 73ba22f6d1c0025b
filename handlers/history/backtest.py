"""The rules over a repository's past, as if the App had been installed when the period began."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from contracts.core.text import one_line
from contracts.history.backtest import Backtest, Stall
from contracts.history.past import History, Shift
from contracts.policy.model import Policy
from contracts.workflow.actors import Permission, is_bot
from contracts.workflow.events import Closed, Merged
from contracts.workflow.facts import MissingFact
from handlers.history.forecast import forecast
from handlers.history.merges import merge_of
from handlers.history.rewind import Occurrence
from handlers.history.simulation import Access, Simulation, simulate
from handlers.history.stall_intervals import StallInterval
from handlers.report.rows import Row


def backtest(history: History, policy: Policy) -> Backtest:
    access = _access(history)
    sims = list(_simulations(history, access, policy))
    intervals = [(sim, interval) for sim in sims for interval in sim.intervals]
    inherited = {interval.item.ref for _, interval in intervals if _is_inherited(interval)}
    fresh = [(sim, interval) for sim, interval in intervals if not _is_inherited(interval)]
    waits = [(sim, interval) for sim, interval in fresh if interval.is_stall]
    real = [(sim, interval) for sim, interval in waits if not _was_taken_up(sim, interval, access)]
    stalls = [_stall(sim, interval, policy, history.now) for sim, interval in real]
    merges = filter(None, (merge_of(sim, policy) for sim in sims))
    return Backtest(
        repo=history.repo,
        since=history.since,
        until=history.now,
        stopped_early=history.stopped,
        issues=sum(not sim.past.pull for sim in sims),
        pulls=sum(bool(sim.past.pull) for sim in sims),
        stalls=sorted(stalls, key=lambda stall: -stall.sooner_seconds),
        unlabelled=len({s.item.ref for _, s in waits} - {s.item.ref for _, s in real}),
        inherited=len(inherited),
        merges=sorted(merges, key=lambda merge: merge.merged_at, reverse=True),
        notices=forecast(history.repo, sims, access, policy, history.now),
        limits=list(_limits(history, sims)),
    )


def _simulations(history: History, access: Access, policy: Policy) -> Iterator[Simulation]:
    for past in history.items:
        with suppress(MissingFact):  # Counted among the limits.
            yield simulate(past, history, access, policy)


def _access(history: History) -> Access:
    """A merge proves write access, even of someone who has left since."""
    events = (event for past in history.items for event in past.events)
    writers = {event.account for event in events if isinstance(event, Merged) and event.account}
    if history.access is None:
        writers.update(*(past.members for past in history.items))
    proven: dict[str, Permission] = dict.fromkeys(writers, "write")
    return proven | dict(history.access or {})


def _is_inherited(interval: StallInterval) -> bool:
    return Row(interval.finding, interval.item).inherited


def _was_taken_up(sim: Simulation, interval: StallInterval, access: Access) -> bool:
    """Nobody knew of the labels, so an assignment or a teammate's answer stands in for them."""
    if interval.item.record.enrolled:
        return False
    return any(
        (isinstance(occurrence, Shift) and occurrence.kind == "assigned")
        or (occurrence.account in access and occurrence.account != sim.past.subject.author)
        for occurrence in sim.occurrences
        if occurrence.at <= interval.start
    )


def _stall(sim: Simulation, interval: StallInterval, policy: Policy, now: datetime) -> Stall:
    later = (
        each.at for each in sim.occurrences if each.at > interval.start and _acts(each, policy)
    )
    acted_at = next(later, None)
    return Stall(
        item=str(interval.item.ref),
        title=one_line(interval.item.title, 256),
        url=interval.item.url,
        code=interval.finding.code,
        owner=interval.finding.owner,
        reported_at=interval.start,
        next_action_at=acted_at,
        sooner_seconds=int(((acted_at or now) - interval.start).total_seconds()),
    )


def _acts(occurrence: Occurrence, policy: Policy) -> bool:
    """Anything by a person or a listed agent counts, even talk. Another bot's chatter does not."""
    account = occurrence.account
    is_chatter = account is not None and is_bot(account) and not policy.agents_on(account)
    return not is_chatter or isinstance(occurrence, Closed | Merged)


def _limits(history: History, sims: list[Simulation]) -> Iterator[str]:
    yield "Nobody could answer a notice or park an item, so a wait on purpose counts as a stall."
    yield "Left out: CI results, changed files, issue types, bodies, blockers and boards."
    source = "today's" if history.access is not None else "guessed from today's members"
    yield f"Write access is {source}, plus whoever merged. Label names are today's."
    heads = [sim.heads for sim in sims if sim.heads]
    if estimated := sum(not each.proven for each in heads):
        yield (
            f"Push times are estimated from commit dates on {estimated:,} of {len(heads):,} pull "
            "requests. No merge is called stale on an estimate."
        )
    if skipped := len(history.items) - len(sims):
        yield f"Items skipped, since a rule needs what history lacks: {skipped:,}."
