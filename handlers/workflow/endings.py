"""What follows when an item ends or comes back, whatever caused it."""

import re

from contracts.record import Ending, Record
from contracts.workflow.actors import OPERATOR
from contracts.workflow.events import Closed, Commanded, Event, Reopened
from contracts.workflow.reasons import because
from handlers.core.actors import actor_of, can_write
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.workflow.lifecycle import found_late, is_merged

_POINTER = re.compile(r"https?://\S|#\d|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b")


def end_or_revive(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    if after.terminal:
        ending = after.ending or _ending(after, event, ctx)
        ended = after.evolve(ending=ending)
        return pass_turn(ended, None, because("ended"), event.at, ctx, wake=None, action="")
    if not before.terminal:
        return None
    if not isinstance(event, Reopened) and is_merged(before, ctx):
        return Outcome(before, "A merged pull request stays done.")
    revived = after.evolve(ending=None)
    if revived.owner or not revived.enrolled:
        return Outcome(revived)
    actor = actor_of(event, ctx)
    owner = actor.name if actor and can_write(actor, ctx) else OPERATOR
    return Outcome(pass_turn(revived, owner, because("reopened"), event.at, ctx).record)


def _ending(record: Record, event: Event, ctx: Context) -> Ending:
    actor = actor_of(event, ctx)
    by_agent = actor is not None and actor.kind == "agent" and not ctx.subject.is_pull
    return Ending(
        at=event.at,
        found_at=found_late(event, ctx) if record.enrolled and ctx.mode == "live" else None,
        by=actor and actor.name,
        unverified=by_agent and not _points_to_work(record, event),
    )


def _points_to_work(record: Record, event: Event) -> bool:
    if record.work and record.work.handoff and record.work.handoff.evidence:
        return True
    if isinstance(event, Closed):
        return bool(event.closer or event.commit)
    return isinstance(event, Commanded) and bool(_POINTER.search(event.line.text))


RULES = Rules("endings", Phase.ENDINGS, consequences=(end_or_revive,))
