"""Items that name no owner or no wake, or whose owner lets the turn lie."""

from contracts.core.text import as_code, moment
from contracts.policy.model import Policy
from contracts.report.findings import Finding, StallCode, Summary
from contracts.workflow.actors import is_bot
from contracts.workflow.labels import State
from contracts.workflow.wakes import Dead, Now, OnItems
from handlers.core.finding import gap, grace, is_open
from handlers.core.index import Index
from handlers.core.overdue import answer_by
from handlers.core.wakes import nothing_to_wait_for
from handlers.core.wording import words
from handlers.workflow.ownership import SNOOZES

PASS_ON = "/next operator"
PARK = "/park 3d"


def no_owner(item: Summary, _: Index, policy: Policy) -> Finding | None:
    if item.record.owner or not is_open(item):
        return None
    since = item.record.owner_since or item.subject.created_at
    what = "Nobody is named to act next."
    return gap(StallCode.NO_OWNER, item, since, what, "/next me", after=grace(item, policy))


def no_wake(item: Summary, _: Index, policy: Policy) -> Finding | None:
    record = item.record
    if record.wake or not record.owner or not is_open(item):
        return None
    since = record.wake_since or item.subject.created_at
    what = f"Nothing will wake {as_code(record.owner)}."
    return gap(StallCode.NO_WAKE, item, since, what, PARK, after=grace(item, policy))


def unknown_owner(item: Summary, _: Index, policy: Policy) -> Finding | None:
    record = item.record
    if record.standing != "unknown" or not record.owner or not record.owner_since:
        return None
    sort = "an agent in the policy" if is_bot(record.owner) else "an account, an actor or a lane"
    if policy.is_team(record.owner):
        sort = "a lane, or a team that the App can read with `members: read`"
    what = f"The next owner, {as_code(record.owner)}, is not {sort}."
    return gap(
        StallCode.UNKNOWN_OWNER, item, record.owner_since, what, PASS_ON, after=grace(item, policy)
    )


def dead_wake(item: Summary, index: Index, policy: Policy) -> Finding | None:
    wake = item.record.wake
    if isinstance(wake, Dead):
        what = f"{as_code(f'{policy.labels.wake}:{wake.spelling}')} cannot fire. {words(wake.why)}"
    elif isinstance(wake, OnItems) and wake.is_empty:
        what = words(nothing_to_wait_for(wake))
    elif isinstance(wake, OnItems) and item.ref in index.reachable(item.ref):
        what = "It waits, through other items, for itself."
    else:
        return None
    return gap(StallCode.DEAD_WAKE, item, wake.since, what, PARK, after=grace(item, policy))


def overdue(item: Summary, _: Index, policy: Policy) -> Finding | None:
    record = item.record
    due = answer_by(record, policy)
    if due is None or record.standing == "unknown" or not isinstance(record.wake, Now):
        return None
    what = f"Woken on {moment(record.wake.noticed_at, policy.zone)}, and not moved since."
    return gap(StallCode.OVERDUE, item, due, what, PARK)


def snoozed(item: Summary, _: Index, policy: Policy) -> Finding | None:
    record = item.record
    if len(record.dispositions) < SNOOZES or record.state == State.BACKLOG or not is_open(item):
        return None
    what = f"Put off {SNOOZES} times running, with no commit, evidence or change of state."
    since = record.dispositions[-1]
    return gap(StallCode.SNOOZED, item, since, what, "/state backlog", after=grace(item, policy))


FINDERS = (no_owner, no_wake, unknown_owner, dead_wake, overdue, snoozed)
