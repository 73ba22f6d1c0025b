"""From the words after a code to an act."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime

from contracts.core.base import InputError
from contracts.notifications.acts import Act, Verb
from contracts.notifications.model import CodedReply
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.report.findings import Summary
from contracts.requests.assent import takes_yes_or_no
from contracts.requests.deferrals import deferral_in, time_in
from contracts.times.when import parse_when
from contracts.workflow.actors import OPERATOR
from contracts.workflow.labels import State
from handlers.claims.silences import silence_of
from handlers.claims.state import is_a_wait, work_of
from handlers.core.overdue import left_by
from handlers.phone.acts import lane_of
from handlers.phone.codes import Meaning
from handlers.requests.state import question_of

_AROUND = ".! \r\n\t\"'\u201c\u201d\u2018\u2019"
"""A message gives its replies in quotes, and people copy those."""
_SNOOZE = re.compile(r"(?:snooze|park)\b\W*(.*)", re.IGNORECASE | re.DOTALL)
_BACK = re.compile(r"(?:send (?:it |them )?)?back(?: to (?:its|the) lane)?")
_ASKS_WHAT = re.compile(r"/?(?:\?+|(?:start|help|needs|what(?: needs me)?) ?\?*)")
_ABOUT_TIME = re.compile(
    r"\b(?:when|date|deadline|time|long|soon|often|\w*days?|weeks?|months?|tomorrow|tonight)\b",
    re.IGNORECASE,
)
_MOVED_ON = (State.BACKLOG, State.IN_REVIEW, State.ADOPTING)


def asks_what_needs_them(message: str) -> bool:
    return _ASKS_WHAT.fullmatch(_bare(message)) is not None


def asks_to_sign_in(message: str) -> bool:
    return _bare(message).removeprefix("/") == "inbox"


def act_of(reply: CodedReply, item: Summary, code: Meaning, policy: Policy, now: datetime) -> Act:
    """Raises `InputError` with the replies that this code takes."""
    if code.kind == "question":
        verb, text = _to_question(reply, item, policy, now)
    elif (until := snooze_in(reply.text, policy, now)) is not None:
        verb, text = "snooze", until
    elif code.kind == "verdict":
        verb, text = _to_review(reply), reply.text
    else:
        verb, text = _to_turn(reply, item.record, policy), ""
    return act_by(reply, item, verb, text).evolve(sha=code.sha, base=code.base)


def act_by(reply: CodedReply, item: Summary, verb: Verb, text: str = "") -> Act:
    return Act(
        account=reply.account, item=item.ref, verb=verb, text=text, via=reply.via, trial=reply.trial
    )


def snooze_in(text: str, policy: Policy, now: datetime) -> str | None:
    text = text.strip(_AROUND)
    if told := _SNOOZE.fullmatch(text):
        return told[1]
    return text if deferral_in(text) == "later" or _is_a_time(text, policy, now) else None


def _is_a_time(text: str, policy: Policy, now: datetime) -> bool:
    try:
        return isinstance(parse_when(text, written_at=now, zone=policy.zone, repo=""), datetime)
    except InputError:
        return False


def _to_question(
    reply: CodedReply, item: Summary, policy: Policy, now: datetime
) -> tuple[Verb, str]:
    """A bare "Friday" puts a question off, unless it could be the answer: "When do we ship?"."""
    question, bare = question_of(item.record), _bare(reply.text)
    if question is None or question.answer or item.record.owner != question.asked:
        return "answer", reply.text
    if (told := _SNOOZE.fullmatch(bare)) and (not told[1] or time_in(told[1]) == told[1]):
        return "snooze", told[1]
    is_a_day = time_in(bare) == bare.removeprefix("until ").removeprefix("on ")
    asked = question.text or item.title
    is_no_answer = is_a_day or (takes_yes_or_no(asked) and _is_a_time(bare, policy, now))
    if is_no_answer and not _ABOUT_TIME.search(asked):
        return "snooze", bare
    return "answer", reply.text


def _to_review(reply: CodedReply) -> Verb:
    if reply.word == "no":
        return "reject"
    if _bare(reply.text) not in ("yes", "approve"):
        raise InputError("An approval takes a bare yes, a no with a reason, or a time to snooze.")
    return "approve"


def _to_turn(reply: CodedReply, record: Record, policy: Policy) -> Verb:
    if awaits_acceptance(record) and _bare(reply.text) in ("yes", "accept"):
        return "accept"
    if can_go_back(record, policy) and says_back(reply):
        return "send-back"
    choices = ["accept"] * awaits_acceptance(record) + ["back"] * can_go_back(record, policy)
    raise InputError(f"It takes {', '.join([*choices, 'later'])} or a time. The rest is on GitHub.")


def says_back(reply: CodedReply) -> bool:
    return _BACK.fullmatch(_bare(reply.text)) is not None


def awaits_acceptance(record: Record) -> bool:
    """An outsider's edit is accepted by the same command, but must be read on GitHub first."""
    work = work_of(record)
    is_done = work.handoff is not None and work.handoff.outcome == "done"
    return record.state == State.IN_REVIEW and is_done and not (work.pulls or work.edited)


def can_go_back(record: Record, policy: Policy) -> bool:
    return record.owner == OPERATOR and lane_of(record, policy) is not None


def work_left_by(agent: str, items: Iterable[Summary]) -> list[Summary]:
    """What the operators keep for a stopped agent, and the turns that it is still sitting on."""
    return [item for item in items if not item.record.terminal and _is_left(item.record, agent)]


def has_effect(verb: Verb, left: Record, policy: Policy) -> bool:
    """On work that a stopped agent left. Only what the operators keep can be snoozed."""
    return left.owner == OPERATOR if verb == "snooze" else lane_of(left, policy) != left.owner


def _is_left(record: Record, agent: str) -> bool:
    if record.owner == OPERATOR:
        # It was given up, or another agent finished it, and the operators have it for that reason.
        has_moved_on = record.state in _MOVED_ON and agent not in left_by(record)
        return silence_of(record, agent) is not None and not has_moved_on
    return record.owner == agent and not (is_a_wait(record.wake) or question_of(record))


def _bare(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().strip(_AROUND)
