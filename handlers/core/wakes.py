"""Making wakes that can fire, and putting them in words."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.core.text import as_code, moment
from contracts.policy.model import Policy
from contracts.times.when import When, parse_when
from contracts.workflow.commands import CommandLine
from contracts.workflow.facts import BLOCKERS, HIDDEN, ITEM, LINKED_PULLS, WAITS_ON, OtherItem
from contracts.workflow.reasons import Reason, Words, because
from contracts.workflow.wakes import At, Dead, Now, OnEvent, OnItems, Wake, label_value
from handlers.core.context import Context
from handlers.core.wording import words


class DeadWake(InputError):
    """It refuses a command. A label that sets such a wake stays, and the record keeps why."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(words(reason))
        self.reason = reason


def wake_now(at: datetime, ctx: Context, why: Words = "") -> Now:
    noticed_at = max(at, ctx.now) if ctx.mode == "live" else at
    return Now(kind="now", since=at, noticed_at=noticed_at, why=why, escalates=True)


def wake_after(at: datetime, length: timedelta) -> At:
    return At(kind="time", since=at, at=at + length)


def read_wake(text: str, at: datetime, ctx: Context, by: str = "") -> Wake:
    """The wake that `text` asked for at `at`, in `by`'s zone. `DeadWake` if it cannot fire."""
    zone = ctx.policy.zone_of(by)
    try:
        when = parse_when(text, written_at=at, zone=zone, repo=ctx.repo)
    except InputError:
        why = because("unreadable-wake", typed=text, at=at, zone=zone.key)
        raise DeadWake(why) from None
    return make_wake(when, at, ctx)


def take_wake(line: CommandLine, text: str, at: datetime, ctx: Context) -> tuple[str | None, str]:
    """A command's wake, and the rest of `text`, which is the end of the command's own.

    In `wake=friday 14:00` the time is part of the wake. With no option, all of `text` may be one.
    """
    option, typed = line.options.get("wake"), text.split()
    start = max(len(typed) - line.after_wake, 0) if option else 0
    for end in range(min(start + 3, len(typed)), start, -1) if option else [len(typed)]:
        joined = " ".join([option or "", *typed[start:end]]).strip()
        with suppress(InputError):
            parse_when(joined, written_at=at, zone=ctx.policy.zone, repo=ctx.repo)
            return joined, " ".join(typed[:start] + typed[end:])
    return option, text


def make_wake(when: When, at: datetime, ctx: Context) -> Wake:
    if isinstance(when, datetime):
        if when <= at:
            raise DeadWake(because("time-passed", time=ctx.moment(when)))
        return At(kind="time", since=at, at=when)
    if isinstance(when, tuple):
        items = tuple(_awaitable(original_of(ctx.fact(ITEM, ref), ctx), at, ctx) for ref in when)
        return OnItems(kind="blockers", since=at, items=items)
    if when == "now":
        return wake_now(at, ctx)
    if when == "blockers" or when == "pr":
        return _on_links(OnItems(kind=when, since=at, items=(), linked=True), ctx)
    if when == "ci" and not ctx.subject.is_pull:
        raise DeadWake(because("no-checks"))
    return OnEvent(kind=when, since=at)


def _on_links(wake: OnItems, ctx: Context) -> OnItems:
    items = tuple(_awaitable(item, wake.since, ctx) for item in targets(wake, ctx))
    wake = wake.evolve(items=items, hidden=has_hidden_links(wake, ctx))
    if wake.is_empty:
        raise DeadWake(nothing_to_wait_for(wake))
    return wake


def has_hidden_links(wake: OnItems, ctx: Context) -> bool:
    """An earlier release's ledger, and an item's past, do not say."""
    return wake.linked and HIDDEN.name in ctx.facts and wake.kind in ctx.fact(HIDDEN)


def nothing_to_wait_for(wake: OnItems) -> Reason:
    return because(f"no-{wake.kind}")


def _awaitable(item: OtherItem, at: datetime, ctx: Context) -> ItemRef:
    name = item.ref.seen_from(ctx.repo)
    if item.status == "missing" or item.hidden:
        raise DeadWake(because("no-such-item", item=name))
    if not item.open_at(at):
        raise DeadWake(because("already-closed", item=name))
    if item.ref == ctx.subject.ref:
        raise DeadWake(because("waits-for-itself"))
    if ctx.subject.ref in ctx.fact(WAITS_ON, item.ref):
        raise DeadWake(because("waits-in-a-cycle", item=name))
    return item.ref


def targets(wake: OnItems, ctx: Context) -> list[OtherItem]:
    """How the items that `wake` waits for stand now. One that has gone out of sight is open."""
    if not wake.linked:
        named = _originals((ctx.fact(ITEM, ref) for ref in wake.items), ctx)
        return [item.evolve(status="open") if item.hidden else item for item in named]
    links = _originals(ctx.fact(BLOCKERS if wake.kind == "blockers" else LINKED_PULLS), ctx)
    return [item for item in links if item.ref in wake.items or item.open_at(wake.since)]


def _originals(items: Iterable[OtherItem], ctx: Context) -> Iterable[OtherItem]:
    found = (original_of(item, ctx) for item in items)
    return {item.ref: item for item in found}.values()


def original_of(item: OtherItem, ctx: Context) -> OtherItem:
    """Closing a duplicate settles nothing, so its original stands in, if that can be waited for."""
    seen = {ctx.subject.ref, item.ref}
    while item.original and item.closed_at and item.original not in seen:
        original = ctx.fact(ITEM, item.original)
        outlasts_it = original.original or original.open_at(item.closed_at)
        if not outlasts_it or ctx.subject.ref in ctx.fact(WAITS_ON, original.ref):
            break
        item = original
        seen.add(item.ref)
    return item


def awaited(wake: OnItems, repo: str) -> list[str]:
    names = [as_code(ref.seen_from(repo)) for ref in wake.items]
    return [*names, "a hidden item"] if wake.hidden else names


_EVENTS = {
    "reply": "when someone else comments",
    "ci": "when the other checks finish",
    "claim": "when an agent is free to claim it",
    "lease": "when the claim runs out",
}


def describe(wake: Wake, repo: str, policy: Policy) -> str:
    """Words that finish "wakes …". Items are in code spans, so nothing is cross-linked."""
    match wake:
        case Now():
            return "now"
        case At():
            return f"on {moment(wake.at, policy.zone)}"
        case OnEvent():
            return _EVENTS[wake.kind]
        case OnItems() if not wake.is_empty:
            names = awaited(wake, repo)
            if wake.kind == "pr":
                return f"when {' or '.join(names)} merges or closes"
            return f"when {' and '.join(names)} {'closes' if len(names) == 1 else 'close'}"
        case OnItems() | Dead():
            return f"never, as {as_code(f'{policy.labels.wake}:{label_value(wake)}')} cannot fire"
