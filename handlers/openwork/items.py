"""Whether an item is on an actor's list, and what it asks of them."""

import shlex
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from contracts.core.refs import ItemRef, short
from contracts.core.text import one_line
from contracts.ledger.card import Entry
from contracts.openwork.model import STATUSES, OpenItem, OpenWork, Outside, Reason, Status
from contracts.record import Record
from contracts.report.findings import Finding, StallCode, Summary
from contracts.workflow.events import Closed, Commanded
from contracts.workflow.facts import Pull
from contracts.workflow.labels import Kind, State
from contracts.workflow.wakes import At, Now
from handlers.claims.state import claim_on, why_held_back, work_of
from handlers.core.wakes import describe
from handlers.core.wording import words
from handlers.openwork.viewpoint import Viewpoint
from handlers.requests.state import question_of

LATE = {
    StallCode.OVERDUE,
    StallCode.UNMERGED,
    StallCode.UNREVIEWED,
    StallCode.STALE_VERDICT,
    StallCode.UNRESOLVED,
    StallCode.NO_HANDOFF,
}
UNDISPOSED = {StallCode.NO_OWNER, StallCode.NO_WAKE, StallCode.DEAD_WAKE, StallCode.UNKNOWN_OWNER}
GIVING_UP = ("close", "not-mine")
OWN = '"NEXT ACTION"'


@dataclass(frozen=True)
class Case:
    """An open item, with the App's gaps about it, including those still within their time."""

    summary: Summary
    gaps: Sequence[Finding]
    ledger: Sequence[Entry] = ()
    pull: Pull | None = None


def handed_off(index: Iterable[Summary], name: str) -> set[ItemRef]:
    """The pull requests that ended this actor's claims. They are its own, whatever the account."""
    parts = (item.record.work for item in index if item.record.work)
    return {
        ref for work in parts if work.latest and work.latest.actor == name for ref in work.pulls
    }


def reasons(case: Case, me: Viewpoint, own_pulls: Container[ItemRef]) -> Iterator[Reason]:
    record, name = case.summary.record, me.actor.name
    if me.acts_for(record.owner):
        yield "lane" if record.standing == "lane" else "turn"
    if (claim := claim_on(record)) and claim.actor == name:
        yield "claim"
    if (question := question_of(record)) and me.acts_for(question.asker):
        yield "asker"
    if case.pull and name not in record.declined:
        took_part = any(entry.actor == name and not entry.refused for entry in case.ledger)
        opened = case.summary.subject.author == me.actor.account
        if case.summary.ref in own_pulls or (opened and (me.has_the_account or took_part)):
            yield "author"
        if me.has_the_account and me.actor.account in case.pull.requested:
            yield "reviewer"


def open_item(
    case: Case, why: Iterable[Reason], me: Viewpoint, now: datetime, name: str | None = None
) -> OpenItem:
    summary, record, why = case.summary, case.summary.record, tuple(why)
    name, wake = name or str(summary.ref), record.wake
    # A pull request that lies with someone else is still its author's to chase.
    owed = [gap for gap in case.gaps if me.acts_for(gap.owner) or "author" in why]
    late = [gap for gap in owed if gap.code in LATE]
    stalls = [gap for gap in late if gap.holds_at(now)]
    holes = [gap for gap in case.gaps if gap.code in UNDISPOSED]
    status = _status(case, me, bool(stalls), bool(holes))
    told = min(stalls or holes, key=lambda gap: list(StallCode).index(gap.code), default=None)
    note = told.what if told else words(wake.why) if isinstance(wake, Now) else ""
    return OpenItem(
        item=name,
        title=summary.title,
        url=summary.url,
        reasons=why,
        status=status,
        state=record.state,
        next=record.owner,
        wake=wake and describe(wake, "", me.policy),
        action=words(record.action),
        note=_held_back(record) or note,
        since=wake.at if isinstance(wake, At) else wake and wake.since,
        overdue_at=min((gap.counts_from for gap in late), default=None),
        command=None if status == "waiting" else _command(case, me, name),
    )


def _status(case: Case, me: Viewpoint, stalled: bool, undisposed: bool) -> Status:
    record = case.summary.record
    kind = record.wake.kind if record.wake and me.acts_for(record.owner) else None
    if _held_back(record):
        return "waiting"
    if stalled:
        return "overdue"
    if kind == "now":
        return "due"
    if undisposed:
        return "no-disposition"
    return "claimable" if kind == "claim" else "waiting"


def _held_back(record: Record) -> str:
    """Why a task that is offered to agents is not theirs to take until a person acts."""
    edited = work_of(record).edited
    offered = record.state == State.READY and record.standing in ("agent", "lane")
    return why_held_back(edited) if edited and offered else ""


def _command(case: Case, me: Viewpoint, name: str) -> str:
    record = case.summary.record
    turn = record.review.turn if record.review else None
    if turn and turn.to == "merge" and me.may_merge:
        return f"gh pr merge {case.summary.url} --match-head-commit {turn.head}"
    if me.acts_for(record.owner):
        if record.kind == Kind.TASK and record.state == State.READY and not case.pull:
            return me.command("wakeline", "claim", name)
        if question := question_of(record):
            verb, rest = ("resolve", '"HOW"') if question.answer else ("answer", '"ANSWER"')
            return me.command("wakeline", verb, name, rest)
        if turn and turn.to == "review" and case.summary.subject.author != me.actor.account:
            return me.command("wakeline", "approve", name, short(turn.head))
    elif record.owner and record.standing != "unknown":
        # This wakes them again, and leaves the turn theirs.
        return me.command("wakeline", "next", name, shlex.quote(record.owner))
    return me.command("open-work", "own", name, OWN)


def untracked(source: Outside, me: Viewpoint | None) -> OpenItem:
    own = f"open-work own {source.name} {OWN}"
    return OpenItem(
        item=source.name,
        title=source.title,
        url=source.url,
        reasons=(source.reason,),
        status="no-disposition",
        command=me.command("open-work", "own", source.name, OWN) if me else own,
    )


def tracked(source: Outside, tracker: Case, me: Viewpoint, now: datetime) -> OpenItem | None:
    """An outside item, as its tracker stands. What another did with it hides it from nobody."""
    record, name = tracker.summary.record, source.name
    is_mine = source.reason != "tracker" and me.has_the_account and not _gave_up(tracker, me)
    if tracker.summary.closed_at or record.terminal:
        return untracked(source, me) if is_mine else None
    if record.owner and not me.acts_for(record.owner):
        if not is_mine:
            return None
        name = str(tracker.summary.ref)
    item = open_item(tracker, [source.reason], me, now, name).evolve(item=source.name)
    shown = {"title": source.title, "url": source.url, "tracker": str(tracker.summary.ref)}
    return item.evolve(**shown)


def _gave_up(tracker: Case, me: Viewpoint) -> bool:
    own = (entry.event for entry in reversed(tracker.ledger) if not entry.refused)
    deeds = (it for it in own if isinstance(it, Commanded | Closed))
    last = next((it for it in deeds if it.account == me.actor.account), None)
    return last is not None and (isinstance(last, Closed) or last.line.name in GIVING_UP)


def by_urgency(items: Iterable[OpenItem], now: datetime) -> tuple[OpenItem, ...]:
    def urgency(item: OpenItem) -> tuple[int, datetime, int, str]:
        at = item.overdue_at if item.due else None
        return STATUSES.index(item.status), at or item.since or now, len(item.item), item.item

    return tuple(sorted((i.evolve(title=one_line(i.title)) for i in items), key=urgency))


def compared(work: OpenWork, before: Sequence[str] | None) -> OpenWork:
    """With a source missing, nothing is called gone."""
    if before is None:
        return work
    now, known = {item.item for item in work.items}, set(before)
    return work.evolve(
        items=tuple(item.evolve(new=item.item not in known) for item in work.items),
        gone=() if work.unreachable else tuple(name for name in before if name not in now),
    )
