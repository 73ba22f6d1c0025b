"""The command that an act stands for, and whether the item is still as the person saw it."""

from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256

from contracts.core.base import InputError
from contracts.core.refs import Sha, changes_url, short
from contracts.core.text import as_code, one_line, plain
from contracts.notifications.acts import Act, Verb, Way
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.report.findings import Summary
from contracts.requests.deferrals import deferral_in, time_in
from contracts.requests.model import LONGEST_ANSWER
from contracts.review.model import Turn
from contracts.times.when import parse_when
from contracts.workflow.actors import OPERATOR
from contracts.workflow.commands import CommandLine
from handlers.claims.state import work_of
from handlers.requests.state import question_of

_WAYS: dict[Way, str] = {
    "token": "with a personal token",
    "Telegram": "by Telegram",
    "comment": "on another item",
    "inbox": "from the inbox",
}
_COMMANDS: dict[Verb, tuple[str, str]] = {
    "answer": ("answer", "answered"),
    "approve": ("approve", "approved"),
    "reject": ("reject", "rejected"),
    "accept": ("accept", "accepted it"),
    "snooze": ("park", "snoozed it"),
    "pass": ("next", "passed it to"),
    "send-back": ("next", "sent it back to"),
    "close": ("close", "closed it"),
}
VERDICTS = ("approve", "reject")


def stamp_of(record: Record) -> str:
    """It changes with whatever an act may rest on. A snooze or a reminder leaves it alone."""
    work, review = work_of(record), record.review
    times = (
        record.owner_since,
        work.handoff and work.handoff.at,
        work.edited and work.edited.since,
    )
    parts = (record.owner, record.state, *((review.head, review.base) if review else ()))
    return digest(*parts, *(at and at.timestamp() for at in times))


def digest(*parts: object) -> str:
    return sha256(" ".join(map(str, parts)).encode()).hexdigest()[:16]


def awaited_review(record: Record) -> Turn | None:
    """The reviewer's turn, also while new checks or a remark keep it on hold."""
    review = None if record.terminal else record.review
    turns = (review.turn, review.interrupted) if review else ()
    return next((turn for turn in turns if turn and turn.to == "review"), None)


def staleness(act: Act, item: Summary) -> str | None:
    review = item.record.review
    if act.verb in VERDICTS and act.base and review and act.base != review.base:
        return f"{item.ref} now goes into {review.base}, and no longer into {act.base}."
    if act.verb in VERDICTS and act.sha and review and act.sha != review.head:
        changes = changes_since(act.sha, item)
        return f"The head of {item.ref} is now {short(review.head)}. What changed: {changes}"
    if act.seen and act.seen != stamp_of(item.record):
        return f"{item.ref} has changed since you saw it."
    return None


def changes_since(sha: Sha, pull: Summary) -> str:
    assert pull.record.review is not None
    return changes_url(pull.url, short(sha), short(pull.record.review.head))


def stands_already(act: Act, record: Record) -> bool:
    """A sender that repeats itself must not wake the asker again."""
    answer = question.answer if (question := question_of(record)) else None
    said = ("answer", act.account, one_line(act.text, LONGEST_ANSWER))
    return answer is not None and (act.verb, answer.by, answer.text) == said


def written(act: Act, item: Summary, policy: Policy, now: datetime) -> tuple[CommandLine, str]:
    """The command, and what the item's readers see of it. Raises `InputError`."""
    name, deed = _COMMANDS[act.verb]
    words, target = one_line(act.text, LONGEST_ANSWER), _target(act, item.record, policy)
    text = _until(act, policy, now) if act.verb == "snooze" else f"{target} {words}"
    line = CommandLine(name=name, text=target if act.verb == "approve" else text.strip())
    question = question_of(item.record)
    what = target and as_code(target[:7] if act.verb in VERDICTS else target)
    what = question.code if question and act.verb == "answer" else what
    said = " ".join(filter(None, (as_code(act.account), deed, what, _WAYS[act.via])))
    return line, f"{said}: \u201c{plain(words, LONGEST_ANSWER)}\u201d" if words else f"{said}."


def _target(act: Act, record: Record, policy: Policy) -> str:
    if act.verb in VERDICTS:
        if not act.sha:
            raise InputError("Name the commit that you read.")
        return act.sha
    if act.verb == "pass" and len(act.to.split()) != 1:
        raise InputError("Name who acts next.")
    if act.verb == "send-back":
        if (lane := lane_of(record, policy)) is None:
            raise InputError("No stopped agent has left this item.")
        return lane
    return act.to.strip() if act.verb == "pass" else ""


def lane_of(record: Record, policy: Policy) -> str | None:
    """Where an agent's work came from: its lane, or else the agent itself."""
    left = [silence.agent for silence in record.silences if record.owner == OPERATOR]
    agent = next((name for name in (record.owner, *left) if name in policy.actors), None)
    if agent is None:
        return None
    lanes, claim = policy.actors[agent].lanes, work_of(record).latest
    former = (record.escalation and record.escalation.taken_from, claim and claim.lane, *lanes)
    return next((name for name in former if name and name in lanes), agent)


def _until(act: Act, policy: Policy, now: datetime) -> str:
    """A "later" that names no time lasts for the usual time to respond."""
    words, zone = one_line(act.text, LONGEST_ANSWER), policy.zone_of(act.account)
    is_vague = not words or deferral_in(words) == "later"
    named = (time_in(words) or "") if is_vague else words
    with suppress(InputError):
        when = parse_when(named, written_at=now, zone=zone, repo=act.item.repo)
        return _spelt(when) if isinstance(when, datetime) else named
    return _spelt(now + policy.durations.respond) if is_vague else words


def _spelt(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
