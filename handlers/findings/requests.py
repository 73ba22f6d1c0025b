"""Answers that were delivered, and led to nothing."""

from contracts.findings import Code, Finding, Summary
from contracts.policy import Policy
from contracts.text import code, moment
from handlers.deadline import answer_by
from handlers.findings.gap import gap
from handlers.index import Index
from handlers.requests import question_of


def unresolved(item: Summary, _: Index, policy: Policy) -> Finding | None:
    question = question_of(item.record)
    if not (question and question.answer and (due := answer_by(item.record, policy))):
        return None
    answer = question.answer
    fate = "was consumed, and never resolved" if question.consumed_at else "was never picked up"
    what = f"The answer that {code(answer.by)} gave on {moment(answer.at, policy.zone)} {fate}."
    return gap(Code.UNRESOLVED, item, due, what, "/resolve HOW")


FINDERS = (unresolved,)
