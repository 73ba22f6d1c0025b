"""Passing the turn. Nothing else sets an item's owner."""

from datetime import datetime
from enum import Enum

from contracts.record import Record
from contracts.workflow.reasons import Reason, Words
from contracts.workflow.wakes import Wake
from handlers.core.context import Context
from handlers.core.rule import Outcome
from handlers.core.wakes import wake_now
from handlers.core.wording import words


class Default(Enum):
    AT_ONCE = "at once"


AT_ONCE = Default.AT_ONCE


def pass_turn(
    record: Record,
    to: str | None,
    why: Reason,
    at: datetime,
    ctx: Context,
    *,
    wake: Wake | Default | None = AT_ONCE,
    action: Words | None = None,
) -> Outcome:
    """Unless a wake is given, the new owner is woken now and told `why`. With no action, it stays.

    The turn's dates and its notice follow in the phase `BOOKKEEPING`, once no rule can change it.
    """
    passed = record.evolve(
        owner=to,
        wake=wake_now(at, ctx, why) if wake is AT_ONCE else wake,
        action=record.action if action is None else action,
    )
    return Outcome(passed, words(why))
