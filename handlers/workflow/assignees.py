"""An issue's turn follows a reassignment."""

from contracts.record import Record
from contracts.workflow.actors import OPERATOR
from contracts.workflow.events import Assigned, Event
from contracts.workflow.facts import ASSIGNEES, LABELS
from contracts.workflow.labels import State
from contracts.workflow.reasons import because
from contracts.workflow.wakes import OnItems
from handlers.core.actors import owner_named
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.turn import AT_ONCE, pass_turn
from handlers.workflow.ownership import no_longer_declined


def follow_assignees(record: Record, event: Assigned, ctx: Context) -> Outcome:
    """GitHub tells a reassignment as two events, in either order and perhaps far apart."""
    if ctx.subject.is_pull or not (record.enrolled and record.owner and event.assignee):
        return Outcome(record)
    assignees = [owner_named(login, ctx) for login in ctx.fact(ASSIGNEES)]
    if record.owner in assignees:
        return Outcome(record.evolve(unassigned=None) if record.unassigned else record)
    if event.kind == "unassigned" and owner_named(event.assignee, ctx) == record.owner:
        record = record.evolve(unassigned=record.owner)
    if len(assignees) != 1 or not (record.unassigned or _is_unsorted(record, event, ctx)):
        return Outcome(record)
    [owner], wake = assignees, record.wake if isinstance(record.wake, OnItems) else AT_ONCE
    willing = no_longer_declined(record, owner)
    return pass_turn(willing, owner, because("assigned", owner=owner), event.at, ctx, wake=wake)


def _is_unsorted(record: Record, event: Assigned, ctx: Context) -> bool:
    """The operators have it only because its route found nobody else, and now there is someone."""
    if (event.kind, record.owner, record.state) != ("assigned", OPERATOR, State.BACKLOG):
        return False
    route = ctx.policy.route_for(ctx.fact(LABELS))
    return route is not None and route.next == OPERATOR and record.request is None


def forget_unassigned(_: Record, after: Record, __: Event, ___: Context) -> Outcome | None:
    if after.unassigned in (None, after.owner):
        return None
    return Outcome(after.evolve(unassigned=None))


RULES = Rules("assignees", Phase.MOVES, reactions=((Assigned, follow_assignees),))
TIDYING = Rules("unassigned", Phase.BOOKKEEPING, consequences=(forget_unassigned,))
