"""The comment that tells people, by mention, what they are needed for."""

from collections import defaultdict
from collections.abc import Sequence

from contracts.core.refs import ItemRef
from contracts.core.text import as_code, counted, moment, plain
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.report.findings import Finding
from contracts.workflow.reasons import because
from contracts.workflow.wakes import Now
from handlers.core.addressees import approval_for, as_name_for
from handlers.core.overdue import answer_by
from handlers.core.wording import words
from handlers.interruptions.decide import Message
from handlers.interruptions.needs import Need
from handlers.report.rows import Row
from handlers.views.commands import addressed, with_prefix
from handlers.views.report import Readers, subject_of, titled

MOST_NAMED, MOST_EXPLAINED = 10, 3
OTHER_ANSWERS = (
    "Or answer with `/own NEXT ACTION`, `/park WHEN`, `/next WHO` or `/not-mine REASON`."
)
HOW_TO_ANSWER = "Reply `/answer TEXT`."
JUST_COMMENT = "Any comment of yours passes it back. To take the work on, post `/own NEXT ACTION`."


def mention_text(
    messages: Sequence[tuple[Sequence[str], Message]], place: ItemRef, readers: Readers
) -> str:
    """Each message comes with the logins to mention. Those who get the same words share them."""
    logins: defaultdict[str, list[str]] = defaultdict(list)
    for names, message in messages:
        text = addressed(_words(message, place, readers), message.to, readers.policy)
        logins[text] += (f"@{name}" for name in names)
    parts = (f"{' '.join(dict.fromkeys(who))}, {text}" for text, who in logins.items())
    return with_prefix("\n\n".join(parts), readers.policy)


def _words(message: Message, place: ItemRef, readers: Readers) -> str:
    first, *_ = needs = message.in_repo(readers.repo)
    if message.is_one_turn(readers.repo) and first.item and first.item.ref == place:
        if first.kind == "reply":
            return f"{_late_answer(first)}. Reopen it if that changes things."
        return _turn(first, message.to, readers.policy)
    explain = len(needs) <= MOST_EXPLAINED
    lines = [f"- {_line(it, message.to, readers, explain)}" for it in needs[:MOST_NAMED]]
    rest = (
        [f"- and {len(needs) - MOST_NAMED:,} more, which `open-work` lists"]
        if needs[MOST_NAMED:]
        else []
    )
    return "\n".join([f"**{_headline(needs, message.digest)}:**", "", *lines, *rest])


def _headline(needs: Sequence[Need], digest: bool) -> str:
    things, s = counted(len(needs), "thing"), "s" if len(needs) == 1 else ""
    if digest:
        return f"{things} wait{s} for you"
    if all(need.kind == "stall" for need in needs):
        return f"fix {counted(len(needs), 'new stall')} now"
    return f"{things} need{s} you"


def _turn(need: Need, reader: str, policy: Policy) -> str:
    assert need.item is not None
    record = need.item.record
    due = answer_by(record, policy)
    assert due and isinstance(record.wake, Now)
    action = f": {_action(record)}" if record.action else ""
    turn = f"it is your turn{action}. Move it by **{moment(due, policy.zone)}**."
    why = words(record.wake.why)
    if as_name_for(reader, policy):  # On a shared account, a plain yes could be an agent's.
        why = why.replace(words(because("awaits-answer")), HOW_TO_ANSWER)
    why = f"{why} {_how_to_approve(need, reader, policy)}".strip()
    otherwise = JUST_COMMENT if record.returns_to else OTHER_ANSWERS
    return "\n\n".join(filter(None, [turn, why, otherwise]))


def _how_to_approve(need: Need, reader: str, policy: Policy) -> str:
    if not (need.kind == "review" and need.item and (review := need.item.record.review)):
        return ""
    how = approval_for(reader, need.item.subject, review, policy)
    return f"To approve, comment `{how}` on it." if how.startswith("/") else how


def _late_answer(need: Need) -> str:
    return f"{as_code(need.attention.answered_by or 'ghost')} has answered since it was closed"


def _action(record: Record) -> str:
    return plain(words(record.action)).rstrip(".")


def _explained(stall: Finding) -> str:
    fix = f"Comment {as_code(stall.fix, 200)} on it." if stall.fix_is_command else stall.fix
    return f"{stall.what} {fix}"


def _line(need: Need, reader: str, readers: Readers, explain: bool) -> str:
    if need.agent and need.stall:
        return f"{as_code(need.stall.code)}: {_explained(need.stall)}"
    holds_up = f" (holds up {need.holds_up:,})" if need.holds_up else ""
    if need.stall and (need.kind == "stall" or not (need.item and need.item.record.action)):
        subject = subject_of(Row(need.stall, need.item), readers)
        line = f"{subject}: {as_code(need.stall.code)}{holds_up}"
        return f"{line}. {_explained(need.stall)}" if explain else line
    assert need.item is not None
    if need.kind == "question":
        return f"{titled(need.item, readers)}{holds_up} \u2013 comment `/answer TEXT` on it."
    what = _late_answer(need) if need.kind == "reply" else _action(need.item.record)
    line = f"{titled(need.item, readers)}: {what or 'it is your turn'}{holds_up}"
    how = _how_to_approve(need, reader, readers.policy) if explain else ""
    return f"{line}. {how}" if how else line
