"""What follows when an item ends or comes back, whatever caused it."""

from contracts.record import Ending, Record
from contracts.workflow.actors import OPERATOR, Actor
from contracts.workflow.closing import denies_closing
from contracts.workflow.events import Closed, Commanded, Event, Reopened
from contracts.workflow.evidence import EVIDENCE, MOST_LINKS, Evidence, find_links
from contracts.workflow.facts import ITEM, TRACKER
from contracts.workflow.labels import Kind, State
from contracts.workflow.reasons import because
from handlers.core.actors import actor_of, can_write
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.workflow.lifecycle import found_late, is_merged


def end_or_revive(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    if after.terminal:
        ending = after.ending or _ending(before, after, event, ctx)
        ended = after.evolve(ending=ending)
        return pass_turn(ended, None, because("ended"), event.at, ctx, wake=None, action="")
    if not before.terminal:
        return None
    if not isinstance(event, Reopened) and is_merged(before, ctx):
        return Outcome(before, "A merged pull request stays done.")
    revived = after.evolve(ending=None)
    if revived.owner or not revived.enrolled:
        return Outcome(revived)
    owner = _owner_again(before, actor_of(event, ctx), ctx)
    return Outcome(pass_turn(revived, owner, because("reopened"), event.at, ctx).record)


def _owner_again(ended: Record, reopener: Actor | None, ctx: Context) -> str:
    """A reporter who reopens another's close says "this is not fixed". Other writers take it on."""
    last, closer = (ended.ending.owner, ended.ending.by) if ended.ending else (None, None)
    if reopener is None or not can_write(reopener, ctx):
        return last or OPERATOR
    objects = reopener.account == ctx.subject.author and reopener.name != closer
    return last if last and objects else reopener.name


def _ending(before: Record, after: Record, event: Event, ctx: Context) -> Ending:
    actor = actor_of(event, ctx)
    by_agent = actor is not None and actor.kind == "agent" and not ctx.subject.is_pull
    return Ending(
        at=event.at,
        found_at=found_late(event, ctx) if after.enrolled and ctx.mode == "live" else None,
        by=actor and actor.name,
        unverified=_is_denied(event, ctx) or (by_agent and not _is_shown(after, event, ctx)),
        owner=None if ctx.subject.is_pull else _last_owner(before, actor, ctx),
    )


def _last_owner(record: Record, closer: Actor | None, ctx: Context) -> str | None:
    if record.standing != "outsider":
        return record.owner
    return record.returns_to or (closer.name if closer and can_write(closer, ctx) else None)


def _is_denied(event: Event, ctx: Context) -> bool:
    return isinstance(event, Closed) and denies_closing(event.said, ctx.repo, ctx.subject.ref)


def closed_by_a_change(event: Closed, ctx: Context) -> bool:
    """A merge or a commit closed the issue, and meant to."""
    return bool(event.closer or event.commit) and not _is_denied(event, ctx)


def _is_shown(record: Record, event: Event, ctx: Context) -> bool:
    if record.kind == Kind.REQUEST and isinstance(event, Commanded):
        return event.line.name in ("resolve", "close")  # Each demands a reason, which is enough.
    if TRACKER.name in ctx.facts and ctx.fact(TRACKER):
        return True  # It stands for an item that the App cannot read back.
    if isinstance(event, Closed) and (closed_by_a_change(event, ctx) or event.original):
        return True
    handoff = record.work and record.work.handoff
    if handoff and any(_still_stands(each, ctx) for each in handoff.evidence):
        return True
    links = find_links(event.line.text, ctx.repo) if isinstance(event, Commanded) else []
    return any(_supports(ctx.fact(EVIDENCE, link), record, ctx) for link in links[:MOST_LINKS])


def _still_stands(evidence: Evidence, ctx: Context) -> bool:
    if evidence.kind == "pull":
        return ctx.fact(ITEM, evidence.ref).status in ("open", "merged")
    return evidence.conclusion in (None, "success")


def _supports(evidence: Evidence, record: Record, ctx: Context) -> bool:
    """Anything else that exists can explain giving up. Only work can show that it is done."""
    if not evidence.exists or (evidence.kind == "issue" and evidence.ref == ctx.subject.ref):
        return False
    if record.state != State.DONE:
        return True
    if evidence.kind == "pull":
        return evidence.merged or evidence.closed_at is None
    return evidence.kind == "commit" or evidence.conclusion == "success"


def closed_in_error(record: Record, event: Closed, ctx: Context) -> Outcome:
    """The merge may have ended the task a moment before GitHub's close says how."""
    ending = record.ending
    if ending is None or ending.by or ending.unverified or not _is_denied(event, ctx):
        return Outcome(record)
    return Outcome(record.evolve(ending=ending.evolve(unverified=True, by=event.account)))


RULES = Rules(
    "endings", Phase.ENDINGS, reactions=((Closed, closed_in_error),), consequences=(end_or_revive,)
)
