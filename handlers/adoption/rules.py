"""Merged is not adopted: such an item stays open until there is evidence of behavior."""

import re
from collections.abc import Iterator

from contracts.adoption.model import Adoption, Proof, Stage
from contracts.core.base import InputError
from contracts.record import Record
from contracts.workflow.actors import OPERATOR
from contracts.workflow.events import Closed, Due, Event, Observed
from contracts.workflow.evidence import Evidence
from contracts.workflow.facts import AGE, BRIEF
from contracts.workflow.labels import OPEN, Kind, State
from contracts.workflow.reasons import because
from contracts.workflow.wakes import At, OnItems
from handlers.adoption.view import proof_text, what_is_missing
from handlers.claims.state import work_of
from handlers.core.context import Context
from handlers.core.evidence import evidence_in, name_of
from handlers.core.rule import Call, Command, Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.core.wakes import describe
from handlers.workflow.endings import closed_by_a_change
from handlers.workflow.lifecycle import destination

LONGEST_ADDRESS = 500
_ADDRESS = re.compile(r"https?://[\w\[][\w.~:/?#\[\]@!$&'*+,;=%-]*", re.ASCII | re.IGNORECASE)


def give_evidence(record: Record, call: Call, ctx: Context) -> Outcome:
    word, text = call.split()
    try:
        stage = Stage(word.replace("behaviour", "behavior"))
    except ValueError:
        raise InputError(f"Name the stage: {', '.join(f'`{s}`' for s in Stage)}.") from None
    adoption = record.adoption or Adoption()
    proof = Proof(stage=stage, at=call.at, by=call.actor.name, shown=_shown(text, ctx))
    if isinstance(proof.shown, Evidence):
        _check_fit(stage, proof.shown, record, ctx)
    return Outcome(
        record.evolve(adoption=adoption.proved(proof)).moved(call.at),
        f"Evidence of {stage}: {proof_text(proof, ctx.repo)}.",
    )


def _shown(text: str, ctx: Context) -> Evidence | str:
    if found := evidence_in(text, ctx):
        return found[0]
    address = _ADDRESS.search(text)
    if address is None:
        raise InputError("Give a link: a pull request, commit, run or issue, or any address.")
    if len(address[0]) > LONGEST_ADDRESS:
        raise InputError(f"An address can hold {LONGEST_ADDRESS} characters.")
    return address[0].rstrip(".,;:!'")


def _check_fit(stage: Stage, shown: Evidence, record: Record, ctx: Context) -> None:
    name = name_of(shown, ctx.repo)
    if shown.kind == "run" and shown.conclusion != "success":
        raise InputError(f"The {name} has not succeeded.")
    if shown.kind in ("issue", "pull") and shown.ref == ctx.subject.ref:
        raise InputError("An item is no evidence for itself.")
    if stage == Stage.IMPLEMENTATION:
        if not (shown.merged or shown.kind == "commit"):
            raise InputError(f"It takes a merged pull request or a commit, and {name} is neither.")
    elif any(map(shown.is_same_change, _implementation(record))):
        raise InputError(f"The {name} shows the implementation, and cannot stand in for {stage}.")


def _implementation(record: Record) -> Iterator[Evidence]:
    """Its recorded proof, and every change that was handed off."""
    proof = record.adoption.proof_of(Stage.IMPLEMENTATION) if record.adoption else None
    if proof and isinstance(proof.shown, Evidence):
        yield proof.shown
    if handoff := work_of(record).handoff:
        yield from (each for each in handoff.evidence if each.kind != "run")


def no_done_without_adoption(record: Record, call: Call, ctx: Context) -> None:
    if record.state != State.ADOPTING or destination(call, ctx) != State.DONE:
        return
    adoption = record.adoption or Adoption()
    if not adoption.adopted:
        missing = what_is_missing(adoption, ctx.repo)
        raise InputError(f"It is not adopted yet. {missing} `/close REASON` gives it up.")


def adopt_on_merge(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    """Whichever rule took the merge for the end, and even if GitHub has closed the issue."""
    ended = after.state == State.DONE and not before.terminal
    if not (ended and _is_merge(event, ctx) and _needs_adopting(after, ctx)):
        return None
    adoption = after.adoption or Adoption()
    if (change := _merged(before, event, ctx)) and not adoption.proof_of(Stage.IMPLEMENTATION):
        adoption = adoption.proved(Proof(stage=Stage.IMPLEMENTATION, at=event.at, shown=change))
    if before.state == State.ADOPTING:
        return Outcome(before.evolve(adoption=adoption), "It stays open until it is adopted.")
    owner = after.owner or before.owner or OPERATOR
    return begin_adopting(after.evolve(adoption=adoption), owner, event, ctx)


def begin_adopting(record: Record, owner: str, event: Event, ctx: Context) -> Outcome:
    adoption = (record.adoption or Adoption()).evolve(merged_at=event.at)
    adopting = record.evolve(state=State.ADOPTING, adoption=adoption)
    why, action = because("awaits-evidence"), because("to-show-use")
    passed = pass_turn(adopting, owner, why, event.at, ctx, action=action)
    return passed._replace(reason="Merged, and open until it is adopted.")


def _is_merge(event: Event, ctx: Context) -> bool:
    if isinstance(event, Closed):
        return closed_by_a_change(event, ctx)
    return isinstance(event, Due | Observed)


def _needs_adopting(record: Record, ctx: Context) -> bool:
    """Only the App reopens an issue, and never one that ended before its time."""
    if ctx.subject.is_pull or not record.enrolled or ctx.mode == "watching":
        return False
    has_consumers = record.kind == Kind.TASK and bool(ctx.fact(BRIEF).consumers)
    return (record.kind == Kind.DECISION or has_consumers) and ctx.fact(AGE) != "old"


def _merged(before: Record, event: Event, ctx: Context) -> Evidence | None:
    """The change that closed the issue, or else the last pull request that it followed."""
    followed = next(iter(work_of(before).pulls), None)
    if pull := event.closer if isinstance(event, Closed) else followed:
        return Evidence(kind="pull", repo=pull.repo, id=str(pull.number), merged=True)
    if isinstance(event, Closed) and event.commit:
        return Evidence(kind="commit", repo=ctx.repo, id=event.commit)
    return None


def finish_adopting(before: Record, after: Record, _: Event, ctx: Context) -> Outcome | None:
    """A closed item has no wake, so one that is to be revisited waits in the backlog."""
    if not (after.state == State.ADOPTING and after.adoption and after.adoption.adopted):
        return None
    if isinstance(wake := after.adoption.revisit_wake, At | OnItems):
        waiting = after.evolve(state=State.BACKLOG, wake=wake, action=because("to-revisit"))
        return Outcome(waiting, f"Adopted. It wakes {describe(wake, ctx.repo, ctx.policy)}.")
    return Outcome(after.evolve(state=State.DONE), "Adopted.")


def void_old_evidence(before: Record, after: Record, _: Event, __: Context) -> Outcome | None:
    """Whoever moves an adopted item back to `adopting` wants new evidence."""
    was_adopted = before.adoption and before.adoption.merged_at and before.adoption.adopted
    moved_back = after.state == State.ADOPTING and before.state != State.ADOPTING
    if not (was_adopted and moved_back and after.adoption):
        return None
    kept = tuple(proof for proof in after.adoption.proofs if proof.stage != Stage.BEHAVIOR)
    doubted = after.evolve(adoption=after.adoption.evolve(proofs=kept))
    return Outcome(doubted, "The earlier evidence of behavior no longer counts.")


RULES = Rules(
    "adoption",
    Phase.ADOPTION,
    commands=(
        Command(
            "evidence",
            "STAGE LINK",
            "Show implementation, activation, behavior or outcome.",
            give_evidence,
            states=OPEN | {State.DONE},
            on="issues",
        ),
    ),
    guards=(no_done_without_adoption,),
    consequences=(adopt_on_merge, void_old_evidence, finish_adopting),
)
