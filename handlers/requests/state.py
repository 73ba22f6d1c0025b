"""A record's requests, and finding one by its code."""

from contracts.core.refs import ItemRef
from contracts.core.text import one_line
from contracts.record import Record
from contracts.report.findings import Summary
from contracts.requests.model import QUOTED_ANSWER, Answer, Ask, Question, Request, Uptake
from contracts.workflow.reasons import Reason, because
from handlers.core.index import Index


def question_of(record: Record) -> Question | None:
    return record.request.question if record.request else None


def asks_of(record: Record) -> tuple[Ask, ...]:
    return record.request.asks if record.request else ()


def new_answers(before: Record, after: Record) -> list[Answer]:
    """Those that a step brought to the item's own questions."""
    known = [ask.answer for ask in asks_of(before)]
    return [ask.answer for ask in asks_of(after) if ask.answer and ask.answer not in known]


def with_question(record: Record, question: Question | None) -> Record:
    return _with(record, Request(question=question, asks=asks_of(record)))


def with_asks(record: Record, *asks: Ask) -> Record:
    return _with(record, Request(question=question_of(record), asks=asks))


def _with(record: Record, part: Request) -> Record:
    return record.evolve(request=part if part.question or part.asks else None)


def answered(request_code: str, answer: Answer) -> Reason:
    text = one_line(answer.text, QUOTED_ANSWER)
    return because("answered", by=answer.by, request=request_code, text=text)


def uptake(index: Index, request: ItemRef, about: str) -> Uptake:
    """An asker is at work while it holds the claim, or has used the answer and has the turn."""
    name, asker = about.split()
    if (origin := index.get(ItemRef.parse(name))) is None:
        return Uptake()
    record = origin.record
    use = next((ask.use for ask in asks_of(record) if ask.request == request), None)
    busy = bool(use or (record.work and record.work.claim))
    return Uptake(
        use=use, at_work=busy and record.owner == asker and request not in record.waits_on
    )


def open_request(index: Index, code: str) -> Summary | None:
    """The open request with this code, in any letter case."""
    wanted = code.strip().upper()
    for item in index:
        question = question_of(item.record)
        if wanted and question and question.code == wanted and not item.record.terminal:
            return item
    return None


def codes_in_use(index: Index, apart_from: ItemRef) -> set[str]:
    """A code is in use from the moment its `/ask` is committed, before the request exists."""
    records = (item.record for item in index if item.ref != apart_from)
    return {code for record in records for code in _held_by(record, apart_from)}


def _held_by(record: Record, apart_from: ItemRef) -> list[str]:
    question = question_of(record)
    own = [question.code] if question and not record.terminal else []
    return own + [ask.code for ask in asks_of(record) if ask.request != apart_from]
