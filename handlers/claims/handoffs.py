"""The handoff that a holder writes, and its acceptance."""

from typing import Literal, NamedTuple

from contracts.claims.model import Claim
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.core.text import as_code, one_line
from contracts.record import Record
from contracts.workflow.actors import OPERATOR
from contracts.workflow.evidence import Evidence
from contracts.workflow.facts import ITEM, LINKED_PULLS
from contracts.workflow.labels import STATES, State
from contracts.workflow.reasons import Words, because
from contracts.workflow.wakes import OnItems, Wake
from handlers.claims.commands import own_claim
from handlers.claims.leases import ended, until_claimed
from handlers.claims.outsider_edits import accept_edits
from handlers.claims.research import STILL_OPEN
from handlers.claims.state import claim_on, is_a_wait, under_research, with_work, work_of
from handlers.core.actors import known_owner
from handlers.core.context import Context
from handlers.core.evidence import evidence_in, name_of
from handlers.core.rule import Call, Command, Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.core.wakes import describe, read_wake, take_wake, wake_now

Written = Literal["done", "failed", "blocked", "released"]
OUTCOMES: tuple[Written, ...] = ("done", "failed", "blocked", "released")


class Destination(NamedTuple):
    """Where a handoff leads, unless it names another owner or wake."""

    state: State
    owner: str
    wake: Wake
    action: Words = ""


def hand_off(record: Record, call: Call, ctx: Context) -> Outcome:
    held = own_claim(record, call, ctx)
    outcome, summary, wake = _read(call, ctx)
    if outcome == "done" and under_research(record):
        raise InputError(STILL_OPEN)
    evidence = _evidence(summary, ctx) if outcome == "done" else ()
    pulls = _own_first([each for each in evidence if _is_followed(each, held, call)], call, ctx)
    if outcome == "done" and not evidence:  # Rework is handed back on the same pull request.
        pulls = tuple(ref for ref in work_of(record).pulls if ctx.fact(ITEM, ref).open_at(call.at))
    if outcome == "done" and not pulls:  # The summary may forget to name the pull request.
        pulls = _own_and_linked(call, ctx)
    summary = one_line(summary)
    why = because("handed-off", actor=held.actor, outcome=outcome, summary=summary)
    record = with_work(ended(record, outcome, call.at, summary, evidence), pulls=pulls)
    turn = _turn(record, outcome, held, wake_now(call.at, ctx, why))
    who, wake = call.option("next"), wake or turn.wake
    owner = turn.owner if who is None else known_owner(who, call.actor, ctx)
    moved = record.evolve(state=turn.state)
    passed = pass_turn(moved, owner, why, call.at, ctx, wake=wake, action=turn.action)
    when = describe(wake, ctx.repo, ctx.policy)
    return passed._replace(reason=f"{passed.reason.rstrip('.')}. {as_code(owner)} wakes {when}.")


def _read(call: Call, ctx: Context) -> tuple[Written, str, Wake | None]:
    word, summary = call.split()
    outcome = next((each for each in OUTCOMES if each == word.rstrip(".")), None)
    if outcome is None:
        raise InputError("Start with `done`, `failed`, `blocked` or `released`.")
    when = call.option("wake")
    if when:
        when, summary = take_wake(call.event.line, summary, call.at, ctx)
    wake = None if when is None else read_wake(when, call.at, ctx, call.actor.name)
    if outcome == "blocked" and not is_a_wait(wake):
        raise InputError("Say what it waits for, as in `wake=2d` or `wake=#12`.")
    if not summary:
        raise InputError("Say what happened, so that the next owner knows.")
    return outcome, summary, wake


def _evidence(summary: str, ctx: Context) -> tuple[Evidence, ...]:
    found = tuple(each for each in evidence_in(summary, ctx) if each.kind != "issue")
    if found and all(each.closed_at and not each.merged for each in found):
        raise InputError(f"GitHub says that {name_of(found[0], ctx.repo)} was closed unmerged.")
    return found


def _is_followed(evidence: Evidence, held: Claim, call: Call) -> bool:
    """A pull request that merged before the claim began does not end the task by itself."""
    if evidence.kind != "pull":
        return False
    if evidence.closed_at is None or evidence.closed_at > call.at:
        return True
    return evidence.merged and evidence.closed_at >= held.since


def _own_first(pulls: list[Evidence], call: Call, ctx: Context) -> tuple[ItemRef, ...]:
    """Beside the holder's own, another's pull request is only mentioned, unless it is linked."""
    own = [each.ref for each in pulls if _is_own(each.author, call, ctx)]
    if len(own) in (0, len(pulls)):
        return tuple(each.ref for each in pulls)
    linked = [pull.ref for pull in ctx.fact(LINKED_PULLS)]
    return tuple(each.ref for each in pulls if each.ref in (*own, *linked))


def _own_and_linked(call: Call, ctx: Context) -> tuple[ItemRef, ...]:
    """Only in this repository, since another's name may be private."""
    here = (pull for pull in ctx.fact(LINKED_PULLS) if pull.ref.repo == ctx.repo)
    return tuple(it.ref for it in here if it.open_at(call.at) and _is_own(it.author, call, ctx))


def _is_own(author: str | None, call: Call, ctx: Context) -> bool:
    agent = ctx.policy.actors.get(call.actor.name)
    return author in (agent.accounts if agent else (call.actor.account,))


def _turn(record: Record, outcome: Written, held: Claim, now: Wake) -> Destination:
    if pulls := work_of(record).pulls:
        merge = OnItems(kind="pr", since=now.since, items=pulls)
        return Destination(State.IN_REVIEW, OPERATOR, merge, because("to-see-through"))
    if outcome == "done":
        return Destination(State.IN_REVIEW, OPERATOR, now, because("to-accept"))
    if outcome == "failed":
        return Destination(State.BACKLOG, OPERATOR, now, because("to-decide-on-retry"))
    if under_research(record):
        return Destination(State.RESEARCH, held.lane, now, record.action)
    return Destination(State.READY, held.lane, until_claimed(now.since))


def accept(record: Record, call: Call, ctx: Context) -> Outcome:
    work = work_of(record)
    if work.edited:
        return accept_edits(record, call.event, ctx)
    if record.state != State.IN_REVIEW:
        raise InputError(f"This item is in {record.state}, and the command needs in-review.")
    if work.handoff is None:
        raise InputError("No result was handed off. End it with `/close done REASON`.")
    if work.handoff.claim.actor == call.actor.name:
        raise InputError("Someone other than the one who did the work must accept it.")
    for ref in work.pulls:
        if ctx.fact(ITEM, ref).open_at(call.at):
            raise InputError(
                f"It follows {as_code(ref.seen_from(ctx.repo))}, and ends on its merge."
            )
    return Outcome(record.evolve(state=State.DONE), f"Accepted by {as_code(call.actor.name)}.")


RULES = Rules(
    "handoffs",
    Phase.CLAIMS,
    commands=(
        Command(
            "handoff",
            "OUTCOME SUMMARY [next=WHO] [wake=WHEN]",
            "End your claim as done, failed, blocked or released.",
            hand_off,
            states=STATES,
            on="issues",
            options=("next", "wake"),
            offered=claim_on,
        ),
        Command(
            "accept",
            "",
            "Accept a result that someone else handed off, or an outsider's edit to the brief.",
            accept,
            on="issues",
            offered=lambda record: record.state == State.IN_REVIEW or work_of(record).edited,
        ),
    ),
)
