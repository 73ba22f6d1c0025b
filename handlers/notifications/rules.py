"""Telling an agent's channels of a turn."""

from contracts.core.text import as_code
from contracts.notifications.model import (
    CHANNELS,
    NOTIFY,
    NOTIFYING,
    Delivery,
    Notification,
)
from contracts.record import Record
from contracts.workflow.actors import AGENTS
from contracts.workflow.effects import Job
from contracts.workflow.events import Event, Relayed
from contracts.workflow.wakes import Now
from handlers.core.actors import actor_of
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.notifications.state import is_on_offer, turn_of


def notify(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    """It changes no record, so a ledger replays alike with any settings."""
    if NOTIFYING not in ctx.facts or ctx.mode != "live":
        return None
    if not (after.owner and _calls_agents(after)):
        return None
    turn, actor = turn_of(after), actor_of(event, ctx)
    took_it = actor and actor.kind != "undeclared" and actor.saw_turn_go_to(after.owner)
    if took_it or (turn == turn_of(before) and _calls_agents(before)):
        return None
    jobs = (
        Job(
            kind="errand",
            id=f"{NOTIFY}:{channel}:{event.id}",
            topic=NOTIFY,
            data=Notification(channel=channel, turn=turn).model_dump(),
        )
        for channel in ctx.fact(CHANNELS, after.owner)
    )
    return Outcome(after, effects=tuple(jobs))


def _calls_agents(record: Record) -> bool:
    """They are woken, or there is work that one of them could claim."""
    if not (record.enrolled and record.wake and record.standing in AGENTS):
        return False
    return isinstance(record.wake, Now) or is_on_offer(record)


def delivered(record: Record, event: Relayed, _: Context) -> Outcome:
    if event.topic != NOTIFY or not (channel := Delivery.model_validate(event.data).channel):
        return Outcome(record)
    name, _slash, number = channel.rpartition("/")
    return Outcome(record, f"Notified {as_code(name)}, on channel {number}.")


RULES = Rules(
    "notifications",
    Phase.NOTIFICATIONS,
    reactions=((Relayed, delivered),),
    consequences=(notify,),
)
