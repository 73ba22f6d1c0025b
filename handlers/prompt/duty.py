"""What an item asks of an actor now. The prompt and the MCP tools both go by it."""

from typing import Literal

from contracts.record import Record
from contracts.workflow.labels import State
from contracts.workflow.wakes import Now
from handlers.agenda.identity import Identity
from handlers.claims.state import claim_on, unready
from handlers.requests.state import question_of

Duty = Literal[
    "task", "claim", "use-answer", "answer", "fix", "reply", "finish", "review", "merge", "turn",
    "none",
]  # fmt: skip

_OF_A_PULL: dict[str, Duty] = {
    "fix": "fix",
    "answer": "reply",
    "finish": "finish",
    "review": "review",
    "merge": "merge",
}


def duty_of(record: Record, me: Identity) -> Duty:
    if record.terminal:
        return "none"
    if claim := claim_on(record):
        return "task" if claim.actor == me.actor.name else "none"
    if not me.acts_for(record.owner):
        return "none"
    if question := question_of(record):
        return "use-answer" if question.answer else "answer"
    if record.review:
        to = record.review.turn.to if record.review.turn else ""
        if to == "wait" and not isinstance(record.wake, Now):
            return "none"
        duty = _OF_A_PULL.get(to, "turn")
        return "turn" if duty == "merge" and not me.may_merge else duty
    return "claim" if record.state == State.READY and unready(record) is None else "turn"
