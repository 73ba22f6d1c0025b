"""From a head's checks, one by one, to how they stand together."""

from collections.abc import Collection, Iterable, Sequence
from typing import get_args

from contracts.workflow.facts import Check, CheckState, Ci

MOST_NAMED = 5
LONGEST_NAME = 80
_WORST_FIRST = get_args(CheckState)


def summarise_checks(
    checks: Sequence[Check], required: Collection[str] = (), in_doubt: bool = False
) -> Ci:
    """`in_doubt` says that there may be others, which are hidden."""
    overall, counted = _overall(checks), _counted(checks, required) if required else checks
    if in_doubt:
        known = [check for check in counted if check.state != "missing"]
        if overall.state in ("none", "passed") or len(known) < len(counted):
            overall, counted = Ci(state="unknown"), known
    return overall.evolve(
        required=bool(required),
        blocking=_worst(counted),
        optional=_worst(
            it for it in checks if required and it.name not in required and it.state == "failed"
        ),
    )


def _overall(checks: Sequence[Check]) -> Ci:
    states = {check.state for check in checks}
    if not states:
        return Ci(state="none")
    if states & {"running", "held"}:
        return Ci(state="running")
    ended = max((check.at for check in checks if check.at), default=None)
    return Ci(state="passed" if states == {"passed"} else "failed", finished_at=ended)


def _counted(checks: Sequence[Check], required: Collection[str]) -> list[Check]:
    """A held workflow has no jobs yet, so any check that is missing may be one of them."""
    reported = {check.name for check in checks}
    missing = [Check(name=name, state="missing") for name in required if name not in reported]
    return missing + [
        check for check in checks if check.name in required or (missing and check.state == "held")
    ]


def _worst(checks: Iterable[Check]) -> tuple[Check, ...]:
    unpassed = (check for check in checks if check.state != "passed")
    ordered = sorted(unpassed, key=lambda it: (_WORST_FIRST.index(it.state), str(it.at), it.name))
    return tuple(check.evolve(name=check.name[:LONGEST_NAME]) for check in ordered[:MOST_NAMED])
