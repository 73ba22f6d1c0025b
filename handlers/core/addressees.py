"""What a suggested command needs so that it works for the one who is to post it."""

from contracts.core.refs import short
from contracts.policy.model import Policy
from contracts.record import Subject
from contracts.review.model import Review
from contracts.workflow.actors import OPERATOR, is_bot

ANYONE = "NAME"


def shared_with_people(policy: Policy) -> list[str]:
    """People's accounts that agents use. With operators listed, any other is an agent's own."""
    accounts = {account for agent in policy.actors.values() for account in agent.accounts}
    people = policy.operators or accounts - policy.actors.keys()
    return sorted(name for name in accounts if name in people and not is_bot(name))


def as_name_for(reader: str | None, policy: Policy) -> str | None:
    """The value of `as=`, if the reader needs one. With several behind the name, a placeholder."""
    names = _names_behind(reader or OPERATOR, policy)
    if not any(_shares_an_account(name, policy) for name in names):
        return None
    return ANYONE if names[1:] else names[0]


def approval_for(reader: str | None, pull: Subject, review: Review, policy: Policy) -> str:
    """A command, or else a sentence where the reader's comment would not count."""
    if may_approve_by_comment(reader, pull, review, policy):
        return f"/approve {review.head}"
    return f"Approve `{short(review.head)}` in the inbox or by code, or ask another reviewer."


def may_approve_by_comment(
    reader: str | None, pull: Subject, review: Review, policy: Policy
) -> bool:
    unable = {pull.author, *review.pushers, *shared_with_people(policy)}
    names = _names_behind(reader or OPERATOR, policy)
    return policy.review.self == "attested" or not (names and unable.issuperset(names))


def _names_behind(owner: str, policy: Policy) -> list[str]:
    """The policy does not know the admins, but for those who lend their accounts to agents."""
    if owner == OPERATOR:
        return list(policy.operators) or shared_with_people(policy)
    return list(policy.agents_for(owner)) or [owner]


def _shares_an_account(name: str, policy: Policy) -> bool:
    accounts = policy.actors[name].accounts if name in policy.actors else (name,)
    people = shared_with_people(policy)
    return any(it in people or policy.agents_on(it)[1:] for it in accounts)
