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
from handlers.history.life import Life
from handlers.history.samples import Case

_STOPPED = f"0:{StallCode.STOPPED} "


def interruptions(
    ledgers: Iterable[Ledger], lives: Sequence[Life], policy: Policy
) -> Iterator[Case]:
    """One counts as acted on if that came within the person's time to respond."""
    by_number = {life.ledger.subject.ref.number: life for life in lives}
    told = {(it.to, it.at): it for ledger in ledgers for it in ledger.told}
    for each in told.values():
        if not policy.is_agent_or_lane(each.to):
            end = after_working_time(each.at, policy.durations.respond, policy.zone_of(each.to))
            acts = (at for at in _acts(each, by_number, policy) if each.at <= at <= end)
            yield Case(each.at, min(acts, default=None), each.to)


def _acts(told: Telling, lives: Mapping[int, Life], policy: Policy) -> Iterator[datetime]:
    """On any item that it named. Of a stopped agent, also that the agent came back."""
    for life in filter(None, map(lives.get, told.items)):
        yield from _acts_on(life, told.to, policy)
    for agent in (key.removeprefix(_STOPPED) for key in told.needs if key.startswith(_STOPPED)):
        for life in lives.values():
            if silence_of(life.record_at(told.at), agent):
                yield from _acts_on(life, told.to, policy)
                ends = life.runs(partial(silence_of, agent=agent))
                yield from (last.start for _, __, last in ends if last)


def _acts_on(life: Life, name: str, policy: Policy) -> Iterator[datetime]:
    """A push leaves no actor in a ledger, so it counts for the author."""
    is_shared = name == OPERATOR or policy.is_team(name)
    for before, after in pairwise(life.stretches):
        old, new = before.record.review, after.record.review
        pushed = old and new and old.head != new.head
        actor = (after.entry and after.entry.actor) or (pushed and life.ledger.subject.author)
        if actor == name or (is_shared and actor and not (is_bot(actor) or actor in policy.actors)):
            yield after.start


def by_week(cases: Iterable[Case], policy: Policy, period: Period) -> list[Interruptions]:
    counts, acted = Counter[tuple[str, date]](), Counter[tuple[str, date]]()
    for case in cases:
        if case.group and period.holds(case.at):
            day = case.at.astimezone(policy.zone).date()
            key = case.group, day - timedelta(day.weekday())
            counts[key] += 1
            acted[key] += case.hit_at is not None
    return [
        Interruptions(person=person, week=week, count=count, acted_on=acted[person, week])
        for (person, week), count in sorted(counts.items())
    ]
