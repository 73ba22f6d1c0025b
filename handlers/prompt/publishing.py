"""Which branch an agent may push to, for the MCP tool `publish`."""

from dataclasses import replace

from contracts.core.base import InputError
from contracts.prompt.model import Situation
from handlers.agenda.identity import Identity
from handlers.claims.commands import held_in_another_session
from handlers.claims.state import claim_on
from handlers.prompt.duty import duty_of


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
