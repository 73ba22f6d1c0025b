"""Taking a claim, taking it over, and renewing it."""

from datetime import datetime

from contracts.claims.model import HELD, Claim, Claimant
from contracts.core.base import InputError
from contracts.core.text import as_code, one_line
from contracts.record import Record
from contracts.runs.lines import COMMAND as RUNNER
from contracts.workflow.labels import STATES
from handlers.claims.leases import begin, renewed
from handlers.claims.state import (
    claim_on,
    holder_of,
    over_limit,
    unready,
    why_held_back,
    why_unclaimable,
    with_work,
    work_of,
)
from handlers.core.actors import acts_for
from handlers.core.context import Context
from handlers.core.rule import Call, Command, Outcome, Phase, Rules

SESSIONS_KEPT = 10
LONGEST_SESSION = 80

_ENDED = {
    "expired": "ran out",
    "closed": "ended when the item was closed",
    "moved": "ended when the item was moved",
}


def claim(record: Record, call: Call, ctx: Context) -> Outcome:
    actor, held = call.actor.name, claim_on(record)
    if len(call.option("session") or "") > LONGEST_SESSION:
        raise InputError(f"A session's name can hold {LONGEST_SESSION} characters.")
    if held and held.actor == actor:
        if edited := work_of(record).edited:  # A session that takes over reads the brief anew.
            raise InputError(why_held_back(edited))
        return _take_over(record, held, call, ctx)
    its_turn = acts_for(call.actor, record.owner, ctx)
    if reason := why_unclaimable(record, ctx.subject.ref, actor, its_turn, ctx.policy):
        raise InputError(reason)
    if call.actor.kind == "agent":
        others = ctx.fact(HELD, Claimant(actor, call.at))
        if reason := over_limit(actor, others, ctx.policy):
            raise InputError(reason)
    return _told(begin(record, actor, record.owner or actor, session_of(call), call.at, ctx), ctx)


def _open_to_claims(record: Record) -> bool:
    return claim_on(record) is not None or unready(record) is None


def _take_over(record: Record, held: Claim, call: Call, ctx: Context) -> Outcome:
    """From the same session this is a retry, and only renews."""
    session = session_of(call)
    if session in ("", held.session):
        return _told(_extended(record, held, call.at, ctx), ctx)
    taken = held.evolve(session=session, replaced=(*held.replaced, held.session)[-SESSIONS_KEPT:])
    record = _extended(with_work(record, claim=taken), taken, call.at, ctx)
    return Outcome(record, f"Session {as_code(session)} took over.").then(_told(record, ctx))


def renew(record: Record, call: Call, ctx: Context) -> Outcome:
    return _told(_extended(record, own_claim(record, call, ctx), call.at, ctx), ctx)


def _extended(record: Record, held: Claim, at: datetime, ctx: Context) -> Record:
    """A suspended lease stays so: a heartbeat must not end the wait."""
    return renewed(record, held, at, ctx) if held.until else record


def _told(record: Record, ctx: Context) -> Outcome:
    held = claim_on(record)
    assert held is not None
    return Outcome(record, f"{holder_of(held, ctx.policy)}.")


def own_claim(record: Record, call: Call, ctx: Context) -> Claim:
    """The caller's claim. Raises `InputError` if it has none."""
    held, handoff = claim_on(record), work_of(record).handoff
    if held is None and handoff and handoff.claim.actor == call.actor.name:
        how = _ENDED.get(handoff.outcome, f"was already handed off as {handoff.outcome}")
        raise InputError(f"The claim {how} on {ctx.moment(handoff.at)}.")
    if held is None:
        raise InputError("Nobody holds a claim on this item.")
    if held.actor != call.actor.name:
        raise InputError(f"{holder_of(held, ctx.policy)}.")
    if held.session and session_of(call) not in ("", held.session):
        raise InputError(held_in_another_session(held))
    return held


def held_in_another_session(held: Claim) -> str:
    return (
        f"You hold it in another session, {as_code(held.session)}. If that one has ended, as "
        "after a restart, `claim` this item again, and then repeat this."
    )


def session_of(call: Call) -> str:
    return one_line(call.option("session") or "", LONGEST_SESSION)


def refuse_old_session(record: Record, call: Call, _: Context) -> None:
    """One that had no name can be told from its successors only while the claim lasts."""
    last, session = work_of(record).latest, session_of(call)
    if last is None or last.actor != call.actor.name or session not in last.replaced:
        return
    if call.event.line.name == RUNNER and call.split()[0] != "start":
        return  # A runner may still say what its run used.
    if session or claim_on(record):
        raise InputError(
            f"Session {as_code(last.session)} has taken over this task. Stop work on it."
        )


RULES = Rules(
    "claims",
    Phase.CLAIMS,
    commands=(
        Command(
            "claim",
            "",
            "Take a ready task, under a lease.",
            claim,
            on="issues",
            offered=_open_to_claims,
        ),
        Command(
            "renew", "", "Extend your lease.", renew, states=STATES, on="issues", offered=claim_on
        ),
    ),
    guards=(refuse_old_session,),
)
