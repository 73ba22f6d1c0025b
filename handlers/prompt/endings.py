"""What a tool may do for an agent, by what the item asks of it."""

from dataclasses import replace
from typing import NamedTuple

from contracts.core.base import InputError
from contracts.prompt.model import Situation
from contracts.workflow.actors import OPERATOR
from handlers.agenda.identity import Identity
from handlers.claims.commands import held_in_another_session
from handlers.claims.handoffs import Written
from handlers.claims.state import claim_on
from handlers.prompt.duty import Duty, duty_of


class Ending(NamedTuple):
    """A comment to post, and then a command to give. Either may be empty."""

    comment: str = ""
    command: str = ""
    text: str = ""
    wake: str | None = None


_NOT_BY_HANDOFF: dict[Duty, str] = {
    "review": "A review ends with a verdict. Use the tool review.",
    "merge": "It is not merged. Merge it with `gh pr merge`, or hand it off as released.",
    "claim": "Claim it first.",
}


def ending(duty: Duty, outcome: Written, summary: str, wake: str | None) -> Ending:
    """`/handoff` needs a claim. Every other turn has a command of its own that says the same."""
    if duty == "task":
        return Ending("", "handoff", f"{outcome} {summary}", wake)
    if duty == "none":
        return Ending()
    if outcome == "blocked":
        if not wake:
            raise InputError("Give `wake`: a time such as 2d, or an item such as #7.")
        return Ending("", "park", f"{wake}: {summary}")
    if outcome != "done":
        return Ending("", "not-mine", summary)
    if duty in _NOT_BY_HANDOFF:
        raise InputError(_NOT_BY_HANDOFF[duty])
    if duty in ("answer", "use-answer"):
        return Ending("", "answer" if duty == "answer" else "resolve", summary)
    return Ending(summary, "next", OPERATOR) if duty == "turn" else Ending(summary)


def work_in(it: Situation, me: Identity) -> Situation:
    """What an answer changes is the pull request that it was asked about."""
    is_answered = duty_of(it.item.record, me) == "use-answer"
    return replace(it, item=it.pull) if is_answered and it.pull else it


def branch_to_publish(it: Situation, me: Identity, session: str, default: str) -> str:
    """The item's own branch. Raises `InputError` unless it is this actor's to push to."""
    item, duty = it.item, duty_of(it.item.record, me)
    if not item.open:
        raise InputError(f"{item.ref} is closed.")
    if item.pull:
        if duty not in ("fix", "reply", "finish") and not _made_it(it, me):
            raise InputError(f"{item.ref} is not yours to change.")
        if item.pull.head_repo != item.ref.repo:
            raise InputError(f"The branch of {item.ref} is in a fork.")
    elif duty != "task" or not (claim := claim_on(item.record)):
        raise InputError(f"You hold no claim on {item.ref}.")
    elif session and session in claim.replaced:
        raise InputError(f"Another session has taken over {item.ref}. Stop work on it.")
    elif claim.session and session not in ("", claim.session):
        raise InputError(held_in_another_session(claim))
    if it.branch.name == default:
        raise InputError("Its branch is the default branch, which only a merge may change.")
    return it.branch.name


def _made_it(it: Situation, me: Identity) -> bool:
    review = it.item.record.review
    if me.actor.shared:
        return review is not None and review.maker == me.actor.name
    return it.item.author == me.actor.account
