"""An agenda as `open-work` lists it, with the items that trackers stand in for."""

import heapq
import shlex
from collections.abc import Iterable, Sequence
from datetime import datetime

from contracts.core.refs import short
from contracts.core.text import one_line
from contracts.ledger.card import Entry
from contracts.openwork.model import STATUSES, OpenItem, OpenWork, Outside
from contracts.report.findings import Finding, Summary
from contracts.workflow.actors import PEOPLE
from contracts.workflow.events import Closed, Commanded
from handlers.agenda.agenda import claims_held
from handlers.agenda.identity import Identity
from handlers.agenda.item import LATE, NO_DISPOSITION, AgendaItem, assess
from handlers.claims.state import claim_on
from handlers.core.addressees import approval_for, may_approve_by_comment
from handlers.core.index import Index
from handlers.core.wakes import describe
from handlers.core.wording import words
from handlers.requests.state import question_of
from handlers.views.plain_text import readable

GIVING_UP = ("close", "not-mine")
OWN = '"NEXT ACTION"'


def open_item(item: AgendaItem, name: str | None = None) -> OpenItem:
    summary, record, wake = item.summary, item.summary.record, item.summary.record.wake
    name, stall = name or str(summary.ref), _stall_to_fix(item)
    command = _fix_command(stall, item, name) if stall else _command(item, name)
    left_to = item.awaits if item.status == "overdue" and not command else None
    return OpenItem(
        item=name,
        title=summary.title,
        url=summary.url,
        reasons=item.reasons,
        status=item.status,
        state=record.state,
        next=record.owner,
        wake=wake and describe(wake, "", item.me.policy),
        action="" if left_to else _action(item, stall),
        note=readable(_note(item)),
        since=item.since,
        overdue_at=item.overdue_at,
        command=command,
        held_in=_held_in(item),
        left_to=left_to,
    )


def _action(item: AgendaItem, stall: Finding | None) -> str:
    if stall and not stall.fix_is_command:
        return readable(stall.fix)
    return readable(_other_way_to_approve(item)) or words(item.summary.record.action)


def _other_way_to_approve(item: AgendaItem) -> str:
    """For a person whose review it is, and whose comment would not count."""
    record, me = item.summary.record, item.me
    review, is_theirs = record.review, me.actor.kind == "person" and me.acts_for(record.owner)
    if is_theirs and review and review.turn and review.turn.to == "review":
        how = approval_for(me.actor.name, item.summary.subject, review, me.policy)
        return "" if _may_approve(item) else how
    return ""


def _held_in(item: AgendaItem) -> str | None:
    claim = claim_on(item.summary.record)
    return claim.session if claim and claim.until and claim.actor == item.me.actor.name else None


def _note(item: AgendaItem) -> str:
    woken = words(item.summary.record.why_woken)
    if item.status == "waiting":
        return item.refusal or woken
    parts = (item.stall.what if item.stall else woken, item.refusal)
    return " ".join(dict.fromkeys(filter(None, parts)))


def _stall_to_fix(item: AgendaItem) -> Finding | None:
    """One that taking the turn would not end."""
    stall = item.stall
    is_about_the_turn = (
        stall and stall.code in LATE | NO_DISPOSITION and "stall" not in item.reasons
    )
    return None if is_about_the_turn else stall


def _fix_command(stall: Finding, item: AgendaItem, name: str) -> str | None:
    if not stall.fix_is_command:
        return None
    verb, *rest = stall.fix.removeprefix("/").split()
    if verb == "approve" and not _may_approve(item):
        return _command(item, name)
    return item.me.command("wakeline", verb, name, shlex.join(rest))


def _may_approve(item: AgendaItem) -> bool:
    pull, review, me = item.summary.subject, item.summary.record.review, item.me
    if review is None or (me.actor.kind != "person" and pull.author == me.actor.account):
        return False
    return may_approve_by_comment(me.actor.name, pull, review, me.policy)


def _command(item: AgendaItem, name: str) -> str | None:
    summary, record, me = item.summary, item.summary.record, item.me
    turn = record.review.turn if record.review else None
    if item.claimable:
        return me.command("wakeline", "claim", name)
    if item.status == "waiting" or (item.refusal and record.standing == "lane"):
        return None  # `own` would take the task from those in the lane who can claim it.
    if turn and turn.to == "merge" and me.may_merge:
        return f"gh pr merge {summary.url} --match-head-commit {turn.head}"
    if me.acts_for(record.owner):
        if question := question_of(record):
            verb, rest = ("resolve", '"HOW"') if question.answer else ("answer", '"ANSWER"')
            return me.command("wakeline", verb, name, rest)
        if turn and turn.to == "review" and _may_approve(item):
            return me.command("wakeline", "approve", name, short(turn.head))
        if _other_way_to_approve(item):
            return None
    elif record.standing in PEOPLE and item.status == "overdue":
        return None  # They have been told, and `next` would tell them again.
    elif record.owner and record.standing != "unknown":
        # This wakes them again, and leaves the turn theirs.
        return me.command("wakeline", "next", name, shlex.quote(record.owner))
    return me.command("open-work", "own", name, OWN)


def untracked(source: Outside, me: Identity | None) -> OpenItem:
    own = f"open-work own {source.name} {OWN}"
    return OpenItem(
        item=source.name,
        title=source.title,
        url=source.url,
        reasons=(source.reason,),
        status="no-disposition",
        command=me.command("open-work", "own", source.name, OWN) if me else own,
    )


def tracked(
    source: Outside,
    tracker: Summary,
    ledger: Sequence[Entry],
    me: Identity,
    index: Index,
    now: datetime,
) -> OpenItem | None:
    """An outside item, as its tracker stands. What another did with it hides it from nobody."""
    record, name = tracker.record, source.name
    is_mine = source.reason != "tracker" and me.has_the_account and not _gave_up(ledger, me)
    if tracker.closed_at or record.terminal:
        return untracked(source, me) if is_mine else None
    if record.owner and not me.acts_for(record.owner):
        if not is_mine:
            return None
        name = str(tracker.ref)
    item = assess(tracker, (source.reason,), me, index, now, claims_held(index)[me.actor.name])
    shown = {"title": source.title, "url": source.url, "tracker": str(tracker.ref)}
    return open_item(item, name).evolve(item=source.name, **shown)


def _gave_up(ledger: Sequence[Entry], me: Identity) -> bool:
    own = (entry.event for entry in reversed(ledger) if not entry.refused)
    deeds = (it for it in own if isinstance(it, Commanded | Closed))
    last = next((it for it in deeds if it.account == me.actor.account), None)
    return last is not None and (isinstance(last, Closed) or last.line.name in GIVING_UP)


def merged(
    agenda: Iterable[AgendaItem], outside: Iterable[OpenItem], now: datetime
) -> tuple[OpenItem, ...]:
    """The agenda keeps its order, and outside items go in by their urgency."""

    def urgency(item: OpenItem) -> tuple[int, datetime, int, str]:
        at = item.overdue_at if item.due else None
        return STATUSES.index(item.status), at or item.since or now, len(item.item), item.item

    both = heapq.merge(map(open_item, agenda), sorted(outside, key=urgency), key=urgency)
    return tuple(item.evolve(title=one_line(item.title)) for item in both)


def compared(work: OpenWork, before: Sequence[str] | None) -> OpenWork:
    """With a source missing, nothing is called gone."""
    if before is None:
        return work
    now, known = {item.item for item in work.items}, set(before)
    return work.evolve(
        items=tuple(item.evolve(new=item.item not in known) for item in work.items),
        gone=() if work.unreachable else tuple(name for name in before if name not in now),
    )
