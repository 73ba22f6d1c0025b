"""An owner and a wake for an enrolled item that names none."""

from contracts.policy.sections import Route
from contracts.record import Record
from contracts.workflow.events import Observed
from contracts.workflow.facts import ASSIGNEES, LABELS
from contracts.workflow.labels import State
from contracts.workflow.reasons import because
from contracts.workflow.wakes import Wake
from handlers.core.actors import owner_named
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.core.wakes import DeadWake, describe, read_wake, wake_after, wake_now


def supply_owner(record: Record, event: Observed, ctx: Context) -> Outcome:
    if record.owner or record.terminal or not record.enrolled:
        return Outcome(record)
    assignees = ctx.fact(ASSIGNEES)
    offers = [(assignees[0], "sole-assignee")] if len(assignees) == 1 else []
    if route := ctx.policy.route_for(ctx.fact(LABELS)):
        offers.append((route.next, "by-route"))
    for name, code in offers:
        if (owner := owner_named(name, ctx)) not in record.declined:
            why = because(code, owner=owner)
            return pass_turn(record, owner, why, event.at, ctx, wake=record.wake)
    return Outcome(record)


def supply_wake(record: Record, event: Observed, ctx: Context) -> Outcome:
    if record.wake or record.terminal or not record.enrolled:
        return Outcome(record)
    route = ctx.policy.route_for(ctx.fact(LABELS))
    if route is None:
        return Outcome(record)
    wake = _route_wake(route, record, event, ctx)
    return Outcome(record.evolve(wake=wake), f"It wakes {describe(wake, ctx.repo, ctx.policy)}.")


def _route_wake(route: Route, record: Record, event: Observed, ctx: Context) -> Wake:
    if route.wake:
        try:
            return read_wake(route.wake, event.at, ctx)
        except DeadWake as error:
            return wake_now(event.at, ctx, because("route-wake-dead", error.reason))
    if record.state == State.BACKLOG:
        return wake_after(event.at, ctx.policy.durations.backlog)
    return wake_now(event.at, ctx, because("routed"))


RULES = Rules(
    "routes", Phase.DEFAULTS, reactions=((Observed, supply_owner), (Observed, supply_wake))
)
