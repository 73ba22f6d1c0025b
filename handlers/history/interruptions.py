"""Each message that a person was sent, and whether they then did something about it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import partial
from itertools import pairwise

from contracts.history.stats import Interruptions, Period
from contracts.ledger.model import Ledger
from contracts.notifications.told import Telling
from contracts.policy.model import Policy
from contracts.report.findings import StallCode
from contracts.times.working_days import after_working_time
from contracts.workflow.actors import OPERATOR, is_bot
from handlers.claims.silences import silence_of
from handlers.history.records import RecordHistory
from handlers.history.samples import Trial

_STOPPED = f"0:{StallCode.STOPPED} "


def interruptions(
    ledgers: Iterable[Ledger], histories: Sequence[RecordHistory], policy: Policy
) -> Iterator[Trial]:
    """One counts as acted on if that came within the person's time to respond."""
    by_number = {past.ledger.subject.ref.number: past for past in histories}
    told = {(it.to, it.at): it for ledger in ledgers for it in ledger.told}
    for each in told.values():
        if not policy.is_agent_or_lane(each.to):
            end = after_working_time(each.at, policy.durations.respond, policy.zone_of(each.to))
            acts = (at for at in _acts(each, by_number, policy) if each.at <= at <= end)
            yield Trial(each.at, min(acts, default=None), each.to)


def _acts(
    told: Telling, histories: Mapping[int, RecordHistory], policy: Policy
) -> Iterator[datetime]:
    """On any item that it named. Of a stopped agent, also that the agent came back."""
    for past in filter(None, map(histories.get, told.items)):
        yield from _acts_on(past, told.to, policy)
    for agent in (key.removeprefix(_STOPPED) for key in told.needs if key.startswith(_STOPPED)):
        for past in histories.values():
            if silence_of(past.record_at(told.at), agent):
                yield from _acts_on(past, told.to, policy)
                ends = past.spans(partial(silence_of, agent=agent))
                yield from (last.start for _, __, last in ends if last)


def _acts_on(past: RecordHistory, name: str, policy: Policy) -> Iterator[datetime]:
    """A push leaves no actor in a ledger, so it counts for the author."""
    is_shared = name == OPERATOR or policy.is_team(name)
    for before, after in pairwise(past.versions):
        old, new = before.record.review, after.record.review
        pushed = old and new and old.head != new.head
        actor = (after.entry and after.entry.actor) or (pushed and past.ledger.subject.author)
        if actor == name or (is_shared and actor and not (is_bot(actor) or actor in policy.actors)):
            yield after.start


def by_week(trials: Iterable[Trial], policy: Policy, period: Period) -> list[Interruptions]:
    counts, acted = Counter[tuple[str, date]](), Counter[tuple[str, date]]()
    for trial in trials:
        if trial.group and period.holds(trial.at):
            day = trial.at.astimezone(policy.zone).date()
            key = trial.group, day - timedelta(day.weekday())
            counts[key] += 1
            acted[key] += trial.hit_at is not None
    return [
        Interruptions(person=person, week=week, count=count, acted_on=acted[person, week])
        for (person, week), count in sorted(counts.items())
    ]
