"""The words of a message to a person: enough to act on, in plain lines that fit a phone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from contracts.core.refs import short
from contracts.core.text import one_line
from contracts.notifications.acts import MORE, Button, PhoneMessage, Size
from contracts.policy.model import Policy
from contracts.report.findings import Finding, Summary
from contracts.requests.assent import takes_yes_or_no
from contracts.requests.model import LONGEST_QUESTION, Question
from contracts.workflow.facts import Ci
from contracts.workflow.wakes import Now
from handlers.claims.state import work_of
from handlers.core.wording import words
from handlers.interruptions.needs import Need
from handlers.notifications.view import LONGEST_TITLE, without_markup
from handlers.phone.codes import Codes
from handlers.phone.replies import awaits_acceptance, can_go_back
from handlers.requests.state import question_of
from handlers.views.report import counted

MOST_ENTRIES = 8
LONGEST = 3500
"""Characters of entries in one message. Telegram refuses more than 4,096."""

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


class Choice(NamedTuple):
    label: str
    reply: str
    typed: str = ""
    """How the text names it, if not by the reply itself."""


LATER = Choice("Later", "later")
BACK = Choice("Back to lane", "back", "back (to its lane)")


@dataclass(frozen=True)
class Change:
    """What a pull request's summary leaves out. With no `ci`, GitHub did not answer."""

    maker: str
    task: Summary | None = None
    ci: Ci | None = None
    size: Size | None = None


@dataclass(frozen=True)
class Entry:
    lines: Sequence[str]
    code: str | None = None
    choices: Sequence[Choice] = ()

    @property
    def text(self) -> str:
        """A code stands first and last, so that it survives a cut at either end."""
        body = "\n".join(filter(None, self.lines))
        if not self.code:
            return body
        if not self.choices:
            return f"{self.code}: {body}\n({self.code})"
        *some, last = (choice.typed or choice.reply for choice in self.choices)
        how = f"Reply {', '.join(some)} or {last}. " if some else f"Reply {last} to snooze. "
        return f"{self.code}: {body}\n{how}({self.code})"


def message_of(entries: Sequence[Entry], total: int, digest: bool = False) -> PhoneMessage:
    """`entries` are the first of `total` needs."""
    while len(entries) > 1 and sum(len(entry.text) for entry in entries) > LONGEST:
        entries = entries[:-1]
    opening = f"{counted(total, 'thing')} {'still ' * digest}need{'s' * (total == 1)} you."
    parts = [
        opening if digest or total > 1 else "",
        *(entry.text for entry in entries),
        f"And {total - len(entries):,} more. Run open-work to list all." * (total > len(entries)),
    ]
    rows = (_buttons(entry, total > 1) for entry in entries if entry.code and entry.choices)
    text = "\n\n".join(filter(None, parts))
    return PhoneMessage(text=text, buttons=tuple(rows))


def _buttons(entry: Entry, is_one_of_many: bool) -> tuple[Button, ...]:
    """The first of a row names the code, which says whose row it is."""
    labels = [choice.label for choice in entry.choices]
    labels[0] = f"{entry.code} {labels[0]}" if is_one_of_many else labels[0]
    replies = (f"{entry.code} {choice.reply}" for choice in entry.choices)
    return tuple(Button(label=a, reply=b) for a, b in zip(labels, replies, strict=True))


def entry_for(need: Need, change: Change | None, policy: Policy, codes: Codes | None) -> Entry:
    entry = _entry(need, change, policy, codes)
    waiting = f"It holds up {counted(need.holds_up, 'item')}." if need.holds_up else ""
    return Entry([*entry.lines[:-1], waiting, entry.lines[-1]], entry.code, entry.choices)


def _entry(need: Need, change: Change | None, policy: Policy, codes: Codes | None) -> Entry:
    item = need.item
    if item is None or need.kind == "stall":
        assert need.stall is not None
        return _stall(need.stall, need, codes)
    if need.kind == "question" and (question := question_of(item.record)) and question.code:
        return _question(item, question, codes)
    if need.kind == "review" and change:
        return review_entry(item, change, codes)
    code = codes.for_turn(item) if codes and not item.record.terminal else None
    if need.kind == "merge" and change and (review := item.record.review):
        ready = f"Ready to merge: {_about(item)} at {short(review.head)}."
        return Entry([ready, _facts(change), item.url], code, [LATER])
    return _turn(item, policy, code)


def review_entry(item: Summary, change: Change, codes: Codes | None) -> Entry:
    assert item.record.review is not None
    revision = f"{_about(item)} at {short(item.record.review.head)}"
    if codes is None:
        return Entry([f"Review {revision}.", _facts(change), item.url])
    reject = Choice("Reject", f"no, {MORE}", "no with a reason")
    lines = [f"Approve {revision}?", _facts(change), item.url]
    return Entry(lines, codes.for_verdict(item), [Choice("Approve", "yes"), reject, LATER])


def _facts(change: Change) -> str:
    task, size, ci = change.task, change.size, change.ci
    origin = f"By {change.maker}" + (f", for #{task.ref.number} {_title(task)}." if task else ".")
    if ci is None:
        return f"{origin} Its size and checks could not be read."
    big = f"{counted(size.files, 'file')}, +{size.added:,} -{size.removed:,}." if size else None
    optional = one_line(", ".join(check.name for check in ci.optional), LONGEST_TITLE)
    failed = f" Failed, and not required: {optional}." if optional else ""
    return f"{origin} {big or 'Too large to list.'} {_CHECKS[ci.standing]}{failed}"


def _question(item: Summary, question: Question, codes: Codes | None) -> Entry:
    """Its code also works in a comment, so even someone who cannot reply here gets it."""
    text = one_line(question.text or item.title, LONGEST_QUESTION)
    closed = [Choice("Yes", "yes"), Choice("No", "no")]
    choices = closed if takes_yes_or_no(text) else [Choice("Answer", MORE, "with your answer")]
    lines = [f"{question.asker} asks: {text}", item.url]
    return Entry(lines, question.code, [*choices, LATER] if codes else [])


def _turn(item: Summary, policy: Policy, code: str | None) -> Entry:
    record, handoff = item.record, work_of(item.record).handoff
    if handoff and awaits_acceptance(record):
        result = f"{handoff.claim.actor} handed it off: {handoff.summary}"
        lines = [f"Accept {_about(item)}?", result, item.url]
        return Entry(lines, code, [Choice("Accept", "accept"), LATER])
    action = f": {without_markup(words(record.action)).rstrip('.')}" if record.action else ""
    why = without_markup(words(record.wake.why)) if isinstance(record.wake, Now) else ""
    lines = [f"It is your turn on {_about(item)}{action}.", why, item.url]
    return Entry(lines, code, [BACK, LATER] if can_go_back(record, policy) else [LATER])


def _stall(stall: Finding, need: Need, codes: Codes | None) -> Entry:
    what = without_markup(stall.what)
    if need.agent:
        code = codes.for_stop(need.agent) if codes else None
        return Entry([f"{need.repo}: {what}", without_markup(stall.fix)], code, [BACK, LATER])
    fix = f"Post {stall.fix}" if stall.fix.startswith("/") else without_markup(stall.fix)
    if need.item is None:
        return Entry([f"{need.repo}: {what}", fix])
    return Entry([f"Stalled: {_about(need.item)}. {what}", fix, need.item.url])


def _about(item: Summary) -> str:
    return f"{item.ref} {_title(item)}"


def _title(item: Summary) -> str:
    return f"\u201c{one_line(item.title, LONGEST_TITLE)}\u201d"
