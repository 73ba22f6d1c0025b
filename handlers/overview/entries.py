"""A need in words, with what a person can do about it. All of it is plain text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from contracts.core.refs import Sha
from contracts.core.text import one_line
from contracts.notifications.acts import Verb
from contracts.report.findings import Finding, Summary
from contracts.requests.assent import takes_yes_or_no
from contracts.requests.model import Question
from contracts.review.model import Review
from handlers.claims.state import work_of
from handlers.core.wording import words
from handlers.interruptions.needs import Need
from handlers.notifications.view import LONGEST_TITLE, without_markup
from handlers.overview.model import Source, find
from handlers.phone.replies import awaits_acceptance, can_go_back, work_left_by
from handlers.requests.state import question_of
from handlers.review.gate import tally

MOST_SENT_BACK = 10
_LABELS = {"turn": "Your turn", "answer": "Comments", "permit": "Workflows", "stall": "Stalled"}


@dataclass(frozen=True)
class Entry:
    need: Need
    label: str
    title: str
    detail: str = ""
    verb: Verb | None = None
    """What it asks for. An open item can also be snoozed, passed on or closed."""
    sha: Sha | None = None
    """The commit to review or merge."""
    yes_or_no: bool = False
    left: Sequence[Summary] = ()
    """A stopped agent's items that can go back to their lanes."""


def entry_of(need: Need, sources: Mapping[str, Source]) -> Entry:
    """`sources` are by name. No title comes from elsewhere."""
    source = sources[need.repo]
    item, label = need.item, _LABELS.get(need.kind, need.kind.title())
    if need.agent and need.stall:
        return _stopped(need, need.agent, need.stall, sources)
    if item is None:
        assert need.stall is not None
        return Entry(need, label, without_markup(need.stall.what), _fix(need.stall))
    entry, record = Entry(need, label, one_line(item.title)), item.record
    if need.kind == "stall" and need.stall:
        return replace(entry, detail=f"{without_markup(need.stall.what)} {_fix(need.stall)}")
    if need.kind == "reply":
        return replace(entry, detail="Its reporter has answered since it was closed.")
    if need.kind == "question" and (question := question_of(record)):
        return _question(entry, item, question, sources)
    if need.kind in ("review", "merge") and record.review:
        return _pull(entry, item, record.review, source)
    if awaits_acceptance(record) and (handoff := work_of(record).handoff):
        result = f"{handoff.claim.actor} handed it off: {one_line(handoff.summary, 500)}"
        return replace(entry, detail=result, verb="accept")
    verb: Verb | None = "send-back" if can_go_back(record, source.policy) else None
    return replace(entry, detail=_turn(item), verb=verb)


def _question(
    entry: Entry, item: Summary, question: Question, sources: Mapping[str, Source]
) -> Entry:
    text, detail = one_line(question.text or item.title), f"From {question.asker}."
    if (ref := question.origin) and (task := find(ref, sources)):
        about = f"{ref.seen_from(item.ref.repo)} \u201c{one_line(task.title, LONGEST_TITLE)}\u201d"
        detail = f"From {question.asker}, on {about}."
    return replace(entry, title=text, detail=detail, verb="answer", yes_or_no=takes_yes_or_no(text))


def _pull(entry: Entry, item: Summary, review: Review, source: Source) -> Entry:
    author = item.subject.author or "nobody"
    agents = () if author in source.policy.operators else source.policy.agents_on(author)
    maker = review.maker or (agents[0] if len(agents) == 1 else author)
    tasks = ", ".join(ref.seen_from(source.repo) for ref in item.links if ref.repo == source.repo)
    approvers = [it.by for it in tally(review, source.policy).approvals]
    parts = (
        f"By {maker}, for {tasks}." if tasks else f"By {maker}.",
        f"Approved by {', '.join(approvers)}." if approvers else "",
        f"Failed, and not required: {one_line(', '.join(review.failing))}." * bool(review.failing),
    )
    verb: Verb | None = "approve" if entry.need.kind == "review" else None
    return replace(entry, detail=" ".join(filter(None, parts)), verb=verb, sha=review.head)


def _stopped(need: Need, agent: str, stall: Finding, sources: Mapping[str, Source]) -> Entry:
    silences = sources[need.repo].index.silences(agent)
    held = work_left_by(agent, filter(None, (find(ref, sources) for ref in sorted(silences))))
    left = [it for it in held if can_go_back(it.record, sources[it.ref.repo].policy)]
    entry = Entry(need, "Stopped", f"{agent} has stopped")
    if not left:
        return replace(entry, detail=f"{without_markup(stall.what)} {_fix(stall)}")
    detail = "Restart it, or pass on what it left."
    return replace(entry, detail=detail, verb="send-back", left=left[:MOST_SENT_BACK])


def _turn(item: Summary) -> str:
    record = item.record
    action = without_markup(words(record.action)).rstrip(".")
    why = without_markup(words(record.why_woken))
    return f"{why} To do: {action}.".strip() if action else why


def _fix(stall: Finding) -> str:
    return f"To fix it, post {stall.fix}" if stall.fix_is_command else without_markup(stall.fix)
