"""Answers that were delivered, and led to nothing."""

from contracts.core.text import as_code, moment
from contracts.policy.model import Policy
from contracts.report.findings import Finding, StallCode, Summary
from handlers.core.finding import gap
from handlers.core.index import Index
from handlers.core.overdue import answer_by
from handlers.requests.state import question_of


def unresolved(item: Summary, _: Index, policy: Policy) -> Finding | None:
    question = question_of(item.record)
    if not (question and question.answer and (due := answer_by(item.record, policy))):
        return None
    answer = question.answer
    fate = "was consumed, and never resolved" if question.consumed_at else "was never picked up"
    what = f"The answer that {as_code(answer.by)} gave on {moment(answer.at, policy.zone)} {fate}."
    return gap(StallCode.UNRESOLVED, item, due, what, "/resolve HOW")


FINDERS = (unresolved,)
