"""What happened to an item, what is expected, who is next, and on what evidence."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from contracts.core.refs import short
from contracts.core.text import as_code, plain, span
from contracts.ledger.card import Entry
from contracts.why.model import Answer, LedgerStep
from contracts.workflow.evidence import EVIDENCE, Evidence
from contracts.workflow.facts import CI, HIDDEN
from contracts.workflow.labels import State
from handlers.adoption import view as adoption
from handlers.claims import research_view as research
from handlers.claims import view as claims
from handlers.requests import view as requests
from handlers.review import view as review
from handlers.views import hidden
from handlers.views.card import headline
from handlers.why.known import Known

_WAY_OUT = {
    State.BACKLOG: "a decision to take it up (`/state ready`) or to close it",
    State.RESEARCH: "findings, then `/research done`",
    State.READY: "a `/claim`, which starts the work",
    State.IN_PROGRESS: "a `/handoff` that names the outcome",
    State.IN_REVIEW: "a merge, or an `/accept` of the result",
    State.ADOPTING: "`/evidence behavior`, which shows that it is in use",
    State.PENDING: "an answer, then `/resolve`",
}
_WAY_OUT_OF_A_PULL = "a verdict on its head, then a merge"


def happened(item: Known, told: Sequence[LedgerStep], now: datetime) -> Answer:
    last = next((step for step in reversed(told) if step.reason), None)
    if last is None:
        subject = item.summary.subject
        when = _when(item, subject.created_at, now)
        by = as_code(subject.author) if subject.author else "a deleted account"
        return Answer(lines=(f"Opened by {by} {when}, and not moved since.",), url=item.summary.url)
    cause = f"{_origin(last)}, {_when(item, last.at, now)}."
    return Answer(lines=(f"{'Refused. ' * last.refused}{last.reason}", cause), url=last.url)


def _origin(step: LedgerStep) -> str:
    if step.actor:
        return f"Through {as_code(step.cause, 100)} by {as_code(step.actor)}"
    return f"By itself ({plain(step.cause)})"


def _when(item: Known, at: datetime, now: datetime) -> str:
    return f"{span(now - at)} ago ({item.moment(at)})"


def expected(item: Known) -> Answer:
    if item.record.terminal:
        return Answer(lines=(f"Nothing more: it ended as {item.record.state}.",))
    state = item.record.state
    under_review = item.summary.subject.is_pull and state != State.ADOPTING
    way_out = _WAY_OUT_OF_A_PULL if under_review else _WAY_OUT[state]
    return Answer(lines=(turn(item), f"It leaves {as_code(state)} by {way_out}."))


def turn(item: Known) -> str:
    return _without_bold(headline(item.record, item.summary.ref.repo, item.policy))


def _without_bold(markdown: str) -> str:
    return markdown.replace("**", "")


def owner(item: Known, told: Sequence[LedgerStep]) -> Answer:
    record = item.record
    step = next((step for step in reversed(told) if "owner" in step.change), None)
    who = f"{as_code(record.owner)} ({_standing_of_owner(item)})" if record.owner else "Nobody"
    if step is None:
        return Answer(lines=(f"{who}." if record.owner else "Nobody has ever been named.",))
    lines = (f"{who}, since {item.moment(step.at)}.", f"{_origin(step)}.")
    return Answer(lines=lines, url=step.url)


def _standing_of_owner(item: Known) -> str:
    if item.record.standing == "operator":
        return ", ".join(map(as_code, item.policy.operators)) or "the admins"
    return item.record.standing or "unknown"


def evidence(item: Known, entries: Sequence[Entry]) -> Answer:
    lines = [*_of_revision(item), *_on_the_card(item), *_read_back(item, entries)]
    return Answer(lines=tuple(lines) or ("None is recorded.",))


def _of_revision(item: Known) -> Iterator[str]:
    if head := item.snapshot.head:
        checks = item.snapshot.facts[CI.question()].state
        check = item.snapshot.check
        verdict = (check.conclusion or "pending") if check else _no_check(item)
        yield f"At {as_code(short(head))}: verdict check {verdict}, other checks {checks}."


def _no_check(item: Known) -> str:
    return "hidden" if "checks" in item.snapshot.facts.get(HIDDEN.name, ()) else "absent"


def _on_the_card(item: Known) -> Iterator[str]:
    for part in (review, claims, research, requests, adoption, hidden):
        yield from map(_without_bold, part.details(item.record, item.snapshot, item.policy))


def _read_back(item: Known, entries: Sequence[Entry]) -> Iterator[str]:
    """What GitHub last said of each pull request, commit or run that someone pointed to."""
    latest = {
        question: (EVIDENCE.adapter.validate_python(answer), entry.recorded_at)
        for entry in entries
        for question, answer in entry.facts.items()
        if question.startswith(f"{EVIDENCE.name}:")
    }
    for found, at in latest.values():
        if found.exists and not found.outside:
            name = as_code(found.seen_from(item.summary.ref.repo))
            yield f"{name} {_standing(found)} on {item.moment(at)}."


def _standing(found: Evidence) -> str:
    if found.kind == "run":
        return f"had the result {plain(found.conclusion)}" if found.conclusion else "was running"
    if found.kind == "commit":
        return "existed"
    return "was merged" if found.merged else "was closed" if found.closed_at else "was open"
