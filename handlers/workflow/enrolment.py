"""Which items the App writes on. Labels and commands enrol an item where they are read."""

from contracts.record import Record
from contracts.workflow.events import Observed
from contracts.workflow.facts import AGE, ISSUE_TYPE, LABELS
from contracts.workflow.labels import KINDS, Kind, slug
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules


def take_native_type(record: Record, _: Observed, ctx: Context) -> Outcome:
    name = slug(ctx.fact(ISSUE_TYPE) or "")
    native = Kind(name) if name in KINDS else None
    if native == record.native_kind:
        return Outcome(record)
    if native is None:
        kind = Kind.TASK if record.kind == record.native_kind else record.kind
        return Outcome(record.evolve(kind=kind, native_kind=None), "Its issue type was removed.")
    # A type label on a new item is the more particular word.
    kind = record.kind if native == Kind.TASK and record.native_kind is None else native
    typed = record.evolve(enrolled=True, kind=kind, native_kind=native)
    return Outcome(typed, f"Its issue type is {native}.")


def enrol(record: Record, _: Observed, ctx: Context) -> Outcome:
    if record.enrolled or record.terminal:
        return Outcome(record)
    if ctx.subject.is_pull:
        if ctx.policy.enrol == "labelled" or ctx.fact(AGE) == "old":
            return Outcome(record)
        return Outcome(record.evolve(enrolled=True), "Enrolled as an active pull request.")
    route = ctx.policy.route_for(ctx.fact(LABELS))
    # A route for everything must not write on the whole backlog on the day of installation.
    if route is None or not (route.labels or ctx.fact(AGE) == "new"):
        return Outcome(record)
    return Outcome(record.evolve(enrolled=True), "Enrolled by a route.")


RULES = Rules(
    "enrolment", Phase.ENROLMENT, reactions=((Observed, take_native_type), (Observed, enrol))
)
