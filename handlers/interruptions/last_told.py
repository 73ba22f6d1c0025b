"""Whether a person has heard of a need already: from the App, from GitHub, or by their own act."""

from datetime import datetime

from contracts.report.findings import StallCode
from contracts.workflow.reasons import Reason
from contracts.workflow.wakes import Now
from handlers.interruptions import pace
from handlers.interruptions.memory import NEVER, Memory
from handlers.interruptions.needs import Need
from handlers.interruptions.person import Person

_FOR_A_REVIEW = (
    "needs-review",
    "needs-operator",
    "needs-policy",
    "only-authors-left",
    "asked-again",
)


def last_told(need: Need, person: Person, memory: Memory) -> datetime | None:
    """None if they have yet to hear of it."""
    at = memory.of[person.name].told_at(need.repo, need.key, need.since)
    if at > NEVER and at >= _same_since(need, person):
        return at
    wake = need.wake
    by_first_release = (wake and wake.escalates is None) or (
        need.kind == "stall" and was_announced(need, memory)
    )
    knows = person.is_among(need.attention.knows) or need.owner in need.attention.knows
    return need.since if by_first_release or knows else None


def _same_since(need: Need, person: Person) -> datetime:
    """A message from then on was about this need, though the turn has been away meanwhile."""
    if (wake := need.wake) and (wake.told or _is_after_a_push(wake)):
        looks = (at for login, at in need.attention.looked if person.is_among([login]))
        return min(need.since, max(looks, default=NEVER))
    stall = need.stall if need.kind == "stall" and not need.agent else None
    # These are dated by when a process noticed them, which a restart changes.
    is_undated = stall and (stall.item is None or stall.code == StallCode.UNWRITABLE)
    return need.since - pace.DAY if is_undated else need.since


def _is_after_a_push(wake: Now) -> bool:
    """The review comes round by itself. Whoever is named by hand, or by a timer, is told again."""
    return isinstance(wake.why, Reason) and wake.why.code in _FOR_A_REVIEW


def was_announced(need: Need, memory: Memory) -> bool:
    stalls = memory.announced.get(need.repo)
    return bool(stalls and need.stall and need.stall in stalls)
