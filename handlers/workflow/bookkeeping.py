"""The bookkeeping behind every turn: since when, and what sort of owner."""

from contracts.core.text import as_code
from contracts.record import Record
from contracts.workflow.events import CommentDeleted, Event, Observed
from contracts.workflow.facts import PERMISSION
from contracts.workflow.wakes import Now
from handlers.core.actors import standing_of
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.teams import is_unseen
from handlers.core.wakes import wake_now


def keep_time(before: Record, after: Record, event: Event, ctx: Context) -> Outcome:
    enrolling = after.enrolled and not before.enrolled
    changes: dict[str, object] = {}
    if after.owner != before.owner or enrolling:
        standing = standing_of(after.owner, ctx) if after.owner else None
        changes = {"owner_since": event.at, "standing": standing, "lost_access": False}
    if after.wake != before.wake or enrolling:
        changes["wake_since"] = event.at
    after = after.evolve(**changes) if changes else after
    return Outcome(after.moved(event.at) if after.state != before.state else after)


def wake_afresh(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    """A new owner's time does not run from the last owner's wake."""
    if not (after.enrolled and after.owner and isinstance(after.wake, Now)):
        return None
    if after.wake != before.wake or after.owner == before.owner:
        return None
    return Outcome(after.evolve(wake=wake_now(event.at, ctx)))


def recheck_owner(record: Record, event: Observed, ctx: Context) -> Outcome:
    """Accounts are deleted and policies change, with no event on this item."""
    if record.owner is None or (standing := standing_of(record.owner, ctx)) == record.standing:
        return Outcome(record)
    is_hidden = standing == "person" and ctx.fact(PERMISSION, record.owner) == "hidden"
    if is_hidden or is_unseen(record.owner, ctx):
        return Outcome(record)  # The App could see what this reader cannot.
    could_write = record.standing in ("person", "team") or record.lost_access
    lost_access = could_write and standing in ("outsider", "unknown")
    rechecked = record.evolve(standing=standing, owner_since=event.at, lost_access=lost_access)
    return Outcome(rechecked, f"{as_code(record.owner)} now counts as: {standing}.")


def comment_deleted(record: Record, _: CommentDeleted, __: Context) -> Outcome:
    return Outcome(record, "A comment by the App was deleted.")


STANDING = Rules("standing", Phase.STANDING, reactions=((Observed, recheck_owner),))
RULES = Rules(
    "bookkeeping",
    Phase.BOOKKEEPING,
    reactions=((CommentDeleted, comment_deleted),),
    consequences=(keep_time, wake_afresh),
)
