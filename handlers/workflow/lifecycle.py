"""Moving, closing and reopening an item."""

import re
from datetime import datetime

from contracts.core.base import InputError
from contracts.core.text import as_code, plain
from contracts.ledger.card import LATE
from contracts.record import Record, Tampering
from contracts.workflow.events import Closed, Event, Merged, Rebuilt, Reopened
from contracts.workflow.facts import PULL
from contracts.workflow.labels import STATES, Kind, State, slug
from handlers.core.context import Context
from handlers.core.rule import Call, Command, Outcome, Phase, Rules

REQUEST_STATES = (State.PENDING, State.RESOLVED, State.CANCELLED)
WORK_STATES = tuple(state for state in State if state not in (State.PENDING, State.RESOLVED))

_DONE = r"(?:fixed|resolved|solved|completed?|finished|implemented|addressed|merged|landed|shipped)"
_SAYS_DONE = re.compile(
    rf"""(?:(?:(?:this|it|that)(?:\ is|\ was|\ has\ been|\ got|['\u2019]s)
              |was|all|already|now|as)\ )*
        (?:{_DONE}|done|released)
        (?: \s*$ | [.!,;:](?!\s*(?:not|won|dup|but)) | \s+[-\u2013\u2014(\#]
          | \s+(?:in|by|with|via|on|at|as\ of|since|upstream|now|already|and
                  |today|yesterday|https?)\b
          | \s+(?:it|itself|this|that|the|both|all)\b(?!.*\b(?:into|duplicate)\b) )
      | (?:pr\ )?\S*\#\d+\ (?:has\ )?(?:{_DONE}|fixes|resolves|implements)\ (?:this|it)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def read_close(text: str) -> tuple[State, str]:
    """The ending that the text of a `/close` names, and its reason."""
    word, *rest = text.split(maxsplit=1) or [""]
    name = word.lower().rstrip(",:;.!")
    if name in (State.DONE, State.FAILED, State.CANCELLED):
        return State(name), "".join(rest)
    return State.DONE if _SAYS_DONE.match(text) else State.CANCELLED, text


def destination(call: Call, ctx: Context) -> str | None:
    """The state that a `/close` or a `/state` asks for, and None for any other command."""
    match call.event.line.name:
        case "close":
            return read_close(call.text)[0]
        case "state":
            return slug(call.text).removeprefix(f"{ctx.policy.labels.state}:")
    return None


def close(record: Record, call: Call, _: Context) -> Outcome:
    state, reason = read_close(call.text)
    if not reason:
        raise InputError("Say why it ends.")
    return Outcome(record.evolve(state=state), f"Closed as {state}: {plain(reason)}")


def move(record: Record, call: Call, ctx: Context) -> Outcome:
    states = REQUEST_STATES if record.kind == Kind.REQUEST else WORK_STATES
    name = destination(call, ctx)
    if name is None or name not in states:
        raise InputError(f"Name one of {', '.join(as_code(state) for state in states)}.")
    if is_merged(record, ctx):
        raise InputError("A merged pull request cannot move.")
    return Outcome(record.evolve(state=State(name)), f"Moved to {name}.")


def is_merged(record: Record, ctx: Context) -> bool:
    return record.terminal and ctx.subject.is_pull and ctx.fact(PULL).merged


def closed(record: Record, event: Closed, ctx: Context) -> Outcome:
    if record.terminal:
        return Outcome(record)
    completed = ctx.fact(PULL).merged if ctx.subject.is_pull else event.planned
    state = State.DONE if completed else State.CANCELLED
    return Outcome(record.evolve(state=state), f"Closed as {state}.")


def merged(record: Record, _: Merged, __: Context) -> Outcome:
    return Outcome(record.evolve(state=State.DONE), "Merged.")


def reopened(record: Record, _: Reopened, __: Context) -> Outcome:
    if not record.terminal:
        return Outcome(record)
    return Outcome(record.evolve(state=State.BACKLOG), "Reopened.")


def found_late(event: Event, ctx: Context) -> datetime | None:
    """Now, if the App was not there to see the event happen."""
    return ctx.now if ctx.now - event.at > LATE else None


def rebuilt(record: Record, event: Rebuilt, ctx: Context) -> Outcome:
    found_at = found_late(event, ctx)
    tampering = Tampering(at=event.at, found_at=found_at, by=event.account, how=event.how)
    return Outcome(
        record.evolve(enrolled=True, tampering=tampering),
        f"The card was {event.how}, and has been rebuilt from the timeline without its approvals.",
    )


RULES = Rules(
    "lifecycle",
    Phase.MOVES,
    commands=(
        Command(
            "close", "[done|failed] REASON", "End it, as cancelled unless you say otherwise.", close
        ),
        Command("state", "STATE", "Move it to another state.", move, states=STATES),
    ),
    reactions=((Closed, closed), (Merged, merged), (Reopened, reopened), (Rebuilt, rebuilt)),
)
