"""Requests in words: on the card, and in the issue that `/ask` opens."""

from collections.abc import Iterator

from contracts.core.text import as_code, moment, plain
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.requests.model import (
    LONGEST_ANSWER,
    LONGEST_QUESTION,
    Ask,
    Question,
)
from contracts.snapshot import Snapshot
from handlers.core.addressees import as_name_for
from handlers.core.wording import words
from handlers.requests.state import answered, asks_of, question_of


def details(record: Record, snapshot: Snapshot, policy: Policy) -> list[str]:
    question = question_of(record)
    own = _question_lines(question, policy) if question else ()
    return [*own, *(_ask_line(ask, snapshot) for ask in asks_of(record))]


def _question_lines(question: Question, policy: Policy) -> Iterator[str]:
    yield (
        f"Request {question.code} from {as_code(question.asker)} to {as_code(question.asked)}: "
        f"**{question.transport}**"
    )
    if question.asked_back:
        yield f"{as_code(question.asked)} has asked a question in return, and has not decided."
    if answer := question.answer:
        when = moment(answer.at, policy.zone)
        yield f"Answer by {as_code(answer.by)}, {when}: {plain(answer.text, LONGEST_ANSWER)}"
    if question.resolution:
        yield f"Resolved: {plain(question.resolution, LONGEST_ANSWER)}"


def _ask_line(ask: Ask, snapshot: Snapshot) -> str:
    if ask.request is None:
        return f"Request {ask.code} to {as_code(ask.asked)} is being opened."
    news = (
        words(answered(ask.code, ask.answer))
        if ask.answer
        else f"{as_code(ask.asked)} has not answered."
    )
    return f"Request {ask.code}, {ask.request.seen_from(snapshot.subject.ref.repo)}: {news}"


def short_question(question: Question) -> str:
    return f"{question.code}: {question.text}"


def request_body(question: Question, home: str, policy: Policy) -> str:
    """GitHub mails it, so the code stands first and last, and survives a cut at either end."""
    about = f", for {question.origin.seen_from(home)}" if question.origin else ""
    as_name = as_name_for(question.asked, policy)
    how = f"`/answer TEXT as={as_name}`" if as_name else "`yes`, `no` or `/answer TEXT`"
    return (
        f"**{question.code}**: {plain(question.text, LONGEST_QUESTION)}\n\n"
        f"{as_code(question.asker)} asks {as_code(question.asked)}{about}. "
        f"Reply {how}. **{question.code}**"
    )
