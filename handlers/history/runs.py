"""What agents' runs took, by actor and outcome."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from contracts.history.stats import Period, Runs
from contracts.runs.model import Run, Usage
from handlers.history.records import RecordHistory


def run_totals(histories: Iterable[RecordHistory], period: Period) -> list[Runs]:
    """Of the runs that began in the period, and have ended."""
    groups: defaultdict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in (run for past in histories for run in _ended(past)):
        if run.outcome and period.holds(run.since):
            groups[run.actor, run.outcome].append(run)
    return [_total(*key, runs) for key, runs in sorted(groups.items())]


def _ended(past: RecordHistory) -> Iterable[Run]:
    """A run's usage may be reported after its end, so its last version counts."""
    parts = (version.record.runs for version in past.versions)
    return {part.last.number: part.last for part in parts if part and part.last}.values()


def _total(actor: str, outcome: str, runs: Sequence[Run]) -> Runs:
    usages = [run.usage or Usage() for run in runs]
    return Runs(
        actor=actor,
        outcome=outcome,
        count=len(runs),
        seconds=sum(map(_seconds, runs)),
        input_tokens=_sum(usage.input_tokens for usage in usages),
        output_tokens=_sum(usage.output_tokens for usage in usages),
        cached_tokens=_sum(usage.cached_tokens for usage in usages),
    )


def _seconds(run: Run) -> int:
    if run.usage and run.usage.seconds is not None:
        return run.usage.seconds
    return int(((run.ended_at or run.since) - run.since).total_seconds())


def _sum(counts: Iterable[int | None]) -> int | None:
    reported = [count for count in counts if count is not None]
    return sum(reported) if reported else None
