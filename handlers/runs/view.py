"""The card's lines about runs."""

from datetime import timedelta

from contracts.core.text import as_code, moment, plain, span
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.runs.lines import LONGEST_REASON
from contracts.runs.model import MOST_FAILURES, MOST_RUNS, Run, Runs, Usage
from contracts.snapshot import Snapshot
from handlers.claims.state import work_of


def details(record: Record, _: Snapshot, policy: Policy) -> list[str]:
    if (runs := record.runs) is None:
        return []
    lines = [_last(runs.last, record, policy)] if runs.last else []
    if run := runs.current:
        since = moment(run.since, policy.zone)
        lines.insert(0, f"{as_code(run.actor)} has been running since {since}.")
    for actor, until in runs.rests.items():
        lines.append(f"Usage limit: {as_code(actor)} rests until {moment(until, policy.zone)}.")
    return lines if record.terminal else lines + _counts(runs)


def _last(run: Run, record: Record, policy: Policy) -> str:
    assert run.ended_at is not None
    handoff = work_of(record).handoff
    reason = "" if handoff and handoff.at == run.ended_at else plain(run.reason, LONGEST_REASON)
    start = (
        f"Run {run.number}, of {as_code(run.actor)}, ended on {moment(run.ended_at, policy.zone)}"
    )
    return f"{start}: **{run.outcome}**{_cost(run.usage)}. {reason}".rstrip()


def _cost(usage: Usage | None) -> str:
    if usage is None:
        return ""
    counts = {"in": usage.input_tokens, "out": usage.output_tokens, "cached": usage.cached_tokens}
    parts = [f"{count:,} tokens {name}" for name, count in counts.items() if count is not None]
    if usage.seconds is not None:
        parts.insert(0, span(timedelta(seconds=usage.seconds)))
    return f" ({', '.join(parts)})"


def _counts(runs: Runs) -> list[str]:
    started, failed = len(runs.tally.started), len(runs.tally.failed)
    if started < 2 and not failed:
        return []
    return [
        f"Since a person last acted: {started} of {MOST_RUNS} runs, "
        f"and {failed} of {MOST_FAILURES} failures."
    ]
