"""Telling an agent's channels of a turn, and carrying a comment's replies to other requests."""

from contracts.core.text import as_code, one_line
from contracts.notifications.model import (
    CHANNELS,
    FORWARD_ANSWER,
    NOTIFY,
    NOTIFYING,
    CodedReply,
    Delivery,
    Notification,
    ReplyReceipt,
)
from contracts.record import Record
from contracts.requests.answer_codes import is_approval
from contracts.requests.answer_parser import MOST_REPLIES, read_replies
from contracts.requests.model import LONGEST_ANSWER
from contracts.workflow.effects import Effect, Job, React, Say
from contracts.workflow.events import Event, Relayed, Talked
from contracts.workflow.wakes import Now
from handlers.core.actors import actor_of, can_write
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.notifications.state import is_on_offer, turn_of
from handlers.requests.state import question_of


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
    if not (record.enrolled and record.wake and record.standing in ("agent", "lane")):
        return False
    return isinstance(record.wake, Now) or is_on_offer(record)


def delivered(record: Record, event: Relayed, _: Context) -> Outcome:
    if event.topic != NOTIFY or not (channel := Delivery.model_validate(event.data).channel):
        return Outcome(record)
    name, _slash, number = channel.rpartition("/")
    return Outcome(record, f"Notified {as_code(name)}, on channel {number}.")


def forward_replies(record: Record, event: Talked, ctx: Context) -> Outcome:
    """One mail may answer several requests. Each is still judged where it belongs."""
    question = question_of(record)
    own = question.code if question else None
    replies = [r for r in read_replies(event.said) if r.word and r.code not in (None, own)]
    actor = actor_of(event, ctx) if replies and record.enrolled else None
    if actor is None or actor.kind != "person":
        return Outcome(record)
    if not ((question and question.asked == actor.name) or can_write(actor, ctx)):
        return Outcome(record)
    if len(replies) > MOST_REPLIES or len(event.said) > LONGEST_ANSWER:
        text = (
            f"No reply to another request was taken. A comment can hold {MOST_REPLIES} replies, "
            f"in {LONGEST_ANSWER} characters."
        )
        return Outcome(record, effects=(Say(kind="reply", id=f"reply:{event.id}", text=text),))
    effects: list[Effect] = []
    for reply in replies:
        assert reply.code
        if is_approval(reply.code):
            effects.append(_not_taken(event.id, reply.code, "A comment cannot use such a code."))
            continue
        text = one_line(reply.text, LONGEST_ANSWER)
        said = CodedReply(
            account=actor.account, code=reply.code, text=text, word=reply.word, via="comment"
        )
        data = {"reply": said.model_dump(), "comment": event.id, "at": event.at.isoformat()}
        id = f"{FORWARD_ANSWER}:{reply.code}:{event.id}"
        effects.append(
            Job.model_validate({"kind": "errand", "id": id, "topic": FORWARD_ANSWER, "data": data})
        )
    return Outcome(record, effects=tuple(effects))


def forwarded(record: Record, event: Relayed, _: Context) -> Outcome:
    """The reason for a refusal stays out, as the request may be in a private repository."""
    if event.topic != FORWARD_ANSWER:
        return Outcome(record)
    receipt, comment = ReplyReceipt.model_validate(event.data["receipt"]), event.data["comment"]
    if receipt.outcome == "taken":
        thumb = React(kind="react", id=str(comment))
        return Outcome(record, f"Carried an answer to request {receipt.code}.", (thumb,))
    why = "No open request with that code is yours to answer."
    return Outcome(record, effects=(_not_taken(event.id, receipt.code, why),))


def _not_taken(id: str, request_code: str, why: str) -> Say:
    text = f"The reply to {request_code} was not taken. {why}"
    return Say(kind="reply", id=f"reply:{id}", text=text)


RULES = Rules(
    "notifications",
    Phase.NOTIFICATIONS,
    reactions=((Relayed, delivered), (Talked, forward_replies), (Relayed, forwarded)),
    consequences=(notify,),
)
