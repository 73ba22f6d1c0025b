"""Carrying a comment's replies, such as `K7Q yes`, to the other requests that they name."""

from contracts.core.text import one_line
from contracts.notifications.model import (
    FORWARD_ANSWER,
    CodedReply,
    ReplyReceipt,
)
from contracts.record import Record
from contracts.requests.answer_codes import is_approval
from contracts.requests.answer_parser import MOST_REPLIES, Reply, read_replies
from contracts.requests.model import LONGEST_ANSWER
from contracts.workflow.effects import Effect, Job, React, Say
from contracts.workflow.events import Event, Relayed, Talked
from handlers.core.actors import actor_of, can_write
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules, reply
from handlers.requests.state import question_of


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
        return Outcome(record, effects=(reply(event, text),))
    return Outcome(record, effects=tuple(_forward(it, actor.account, event) for it in replies))


def _forward(typed: Reply, account: str, event: Talked) -> Effect:
    assert typed.code
    if is_approval(typed.code):
        return _not_taken(event, typed.code, "A comment cannot use such a code.")
    text = one_line(typed.text, LONGEST_ANSWER)
    said = CodedReply(account=account, code=typed.code, text=text, word=typed.word, via="comment")
    data = {"reply": said.model_dump(), "comment": event.id, "at": event.at.isoformat()}
    id = f"{FORWARD_ANSWER}:{typed.code}:{event.id}"
    return Job.model_validate({"kind": "errand", "id": id, "topic": FORWARD_ANSWER, "data": data})


def forwarded(record: Record, event: Relayed, _: Context) -> Outcome:
    """The reason for a refusal stays out, as the request may be in a private repository."""
    if event.topic != FORWARD_ANSWER:
        return Outcome(record)
    receipt, comment = ReplyReceipt.model_validate(event.data["receipt"]), event.data["comment"]
    if receipt.outcome == "taken":
        thumb = React(kind="react", id=str(comment))
        return Outcome(record, f"Carried an answer to request {receipt.code}.", (thumb,))
    why = "No open request with that code is yours to answer."
    return Outcome(record, effects=(_not_taken(event, receipt.code, why),))


def _not_taken(event: Event, code: str, why: str) -> Say:
    return reply(event, f"The reply to {code} was not taken. {why}")


RULES = Rules(
    "forwarding", Phase.NOTIFICATIONS, reactions=((Talked, forward_replies), (Relayed, forwarded))
)
