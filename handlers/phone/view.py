"""The words for one need: enough to act on, in plain lines that fit a phone."""

from dataclasses import dataclass
from typing import NamedTuple

from contracts.core.refs import short
from contracts.core.text import as_code, counted, moment, one_line
from contracts.notifications.acts import MORE, Size, Verb
from contracts.policy.model import Policy
from contracts.report.findings import Finding, Summary
from contracts.requests.assent import takes_yes_or_no
from contracts.requests.model import LONGEST_QUESTION, Question
from contracts.workflow.facts import Ci
from handlers.claims.state import work_of
from handlers.core.index import Index
from handlers.core.wording import words
from handlers.interruptions.needs import Need
from handlers.notifications.view import LONGEST_TITLE, without_markup
from handlers.phone.acts import changes_since
from handlers.phone.codes import Codes
from handlers.phone.message import Choice, Entry
from handlers.phone.replies import awaits_acceptance, can_go_back, has_effect, work_left_by
from handlers.requests.state import question_of
from handlers.views.commands import with_prefix

MOST_LEFT = 3
_CHECKS = {
    "passed": "Checks passed.",
    "none": "It has no checks.",
    "unknown": "Its checks are hidden.",
    "running": "Checks are still running.",
    "missing": "Checks have not reported.",
    "held": "Checks wait for permission to run.",
    "cancelled": "Checks were cancelled.",
    "failed": "Checks failed.",
}
LATER = Choice("Later", "later", "\u201clater\u201d to snooze")
BACK = Choice("Back to lane", "back", "\u201cback\u201d to return the work to its lane")
_FOR_WORK_LEFT: tuple[tuple[Choice, Verb], ...] = ((BACK, "send-back"), (LATER, "snooze"))


class Reader(NamedTuple):
    """Someone with no `codes` has no way to reply."""

    account: str
    policy: Policy
    codes: Codes | None


@dataclass(frozen=True)
class Change:
    """What a pull request's summary leaves out. With no `ci`, GitHub did not answer."""

    maker: str
    task: Summary | None = None
    ci: Ci | None = None
    size: Size | None = None


def entry_for(need: Need, change: Change | None, index: Index, reader: Reader) -> Entry:
    """Nearly every need holds up its own task, so only more than that is worth a line."""
    entry = _entry(need, change, index, reader)
    waiting = f"It holds up {need.holds_up:,} items." if need.holds_up > 1 else ""
    return entry if need.agent else Entry([*entry.lines, waiting], entry.code, entry.choices)


def _entry(need: Need, change: Change | None, index: Index, reader: Reader) -> Entry:
    item, codes = need.item, reader.codes
    if item is None or need.kind == "stall":
        assert need.stall is not None
        if need.agent:
            return _stopped(need.agent, need.repo, need.stall, index, reader)
        return _stall(need.stall, need, reader.policy)
    if need.kind == "question" and (question := question_of(item.record)) and question.code:
        return _question(item, question, index, codes)
    if need.kind == "review" and change:
        return review_entry(item, change, reader)
    code = codes.for_turn(item) if codes and not item.record.terminal else None
    if need.kind == "merge" and change and (review := item.record.review):
        ready = f"Ready to merge: {_about(item)} at {short(review.head)}."
        return Entry([ready, _facts(change), item.url], code, [LATER])
    return _turn(item, reader.policy, code)


def review_entry(item: Summary, change: Change, reader: Reader) -> Entry:
    review = item.record.review
    assert review is not None
    revision = f"{_about(item)} at {short(review.head)}"
    read = (it.sha for it in review.verdicts if it.account == reader.account)
    before = next((sha for sha in read if sha and sha != review.head), None)
    since = f"Since your review: {changes_since(before, item)}" if before else ""
    details = [_facts(change), item.url, since]
    if reader.codes is None:
        return Entry([f"Review {revision}.", *details])
    choices = [
        Choice("Approve", "yes"),
        Choice("Reject", f"no, {MORE}", "\u201cno\u201d with a reason"),
        LATER,
    ]
    lines = [f"Approve {revision}?", *details]
    return Entry(lines, reader.codes.for_verdict(item), choices)


def _facts(change: Change) -> str:
    task, size, ci = change.task, change.size, change.ci
    origin = f"By {change.maker}" + (f", for #{task.ref.number} {_title(task)}." if task else ".")
    if ci is None:
        return f"{origin} Its size and checks could not be read."
    big = f"{counted(size.files, 'file')}, +{size.added:,} -{size.removed:,}." if size else None
    optional = one_line(", ".join(check.name for check in ci.optional), LONGEST_TITLE)
    failed = f" Failed, and not required: {optional}." if optional else ""
    return f"{origin} {big or 'Too large to list.'} {_CHECKS[ci.standing]}{failed}"


def _question(item: Summary, question: Question, index: Index, codes: Codes | None) -> Entry:
    """Its code also works in a comment, so even someone who cannot reply here gets it."""
    text = one_line(question.text or item.title, LONGEST_QUESTION)
    closed = [Choice("Yes", "yes"), Choice("No", "no")]
    choices = closed if takes_yes_or_no(text) else [Choice("Answer", MORE, "with your answer")]
    task = index.get(question.origin) if question.origin else None
    is_readable = task is not None and task.ref.repo == item.ref.repo
    origin = f"For {_about(task)}." if task and is_readable else ""
    lines = [f"{question.asker} asks: {text}", origin, item.url]
    return Entry(lines, question.code, [*choices, LATER] if codes else [])


def _turn(item: Summary, policy: Policy, code: str | None) -> Entry:
    record, handoff = item.record, work_of(item.record).handoff
    if handoff and awaits_acceptance(record):
        result = f"{handoff.claim.actor} handed it off: {handoff.summary}"
        lines = [f"Accept {_about(item)}?", result, item.url]
        return Entry(lines, code, [Choice("Accept", "accept"), LATER])
    action = f": {without_markup(words(record.action)).rstrip('.')}" if record.action else ""
    why = without_markup(words(record.why_woken))
    lines = [f"It is your turn on {_about(item)}{action}.", why, item.url]
    return Entry(lines, code, [BACK, LATER] if can_go_back(record, policy) else [LATER])


def _stopped(agent: str, repo: str, stall: Finding, index: Index, reader: Reader) -> Entry:
    """It names only this repository's items, as the reader may have no access to the others."""
    at = moment(stall.since, reader.policy.zone_of(reader.account))
    left = work_left_by(agent, index)
    named = [item for item in left if item.ref.repo == repo][:MOST_LEFT]
    lines = [
        f"{agent} has stopped in {repo}. Its time ran out on {at}. Restart it.",
        f"It left {counted(len(left), 'item')}{':' if named else '.'}" if left else "",
        *(f"{_title(item)} {item.url}" for item in named),
        "" if left else "None of its work waits for you.",
    ]
    choices = [
        choice
        for choice, verb in _FOR_WORK_LEFT
        if any(has_effect(verb, item.record, reader.policy) for item in left)
    ]
    code = reader.codes.for_stop(agent) if reader.codes and choices else None
    return Entry(lines, code, choices)


def _stall(stall: Finding, need: Need, policy: Policy) -> Entry:
    what = without_markup(stall.what)
    how = f"On GitHub, comment {as_code(stall.fix)}" if stall.fix_is_command else stall.fix
    fix = without_markup(with_prefix(how, policy))
    if need.item is None:
        return Entry([f"{need.repo}: {what}", fix])
    return Entry([f"Stalled: {_about(need.item)}. {what}", fix, need.item.url])


def _about(item: Summary) -> str:
    return f"{item.ref} {_title(item)}"


def _title(item: Summary) -> str:
    return f"\u201c{one_line(item.title, LONGEST_TITLE)}\u201d"
