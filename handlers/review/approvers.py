"""What kind of approver gave a verdict. Every pass asks again, as access and policies change."""

from collections.abc import Collection

from contracts.review.model import ApproverKind, Review, Verdict
from contracts.workflow.actors import WRITE_ACCESS, Permission, is_bot
from handlers.core.actors import is_operator, is_person_with_write
from handlers.core.context import Context
from handlers.review.authors import agent_authors, authors
from handlers.review.gate import BY_PEOPLE


def with_approver(verdict: Verdict, review: Review, ctx: Context) -> Verdict:
    kind = _kind_of_approver(verdict, review, ctx)
    operator = kind in BY_PEOPLE and is_operator(verdict.account, ctx)
    return verdict.evolve(voice=kind, operator=operator)


def still_counts(approval: Verdict, role: Permission, operators: Collection[str]) -> bool:
    """Of a person's approval. With no `operators` named, the admins are the operators."""
    if not rests_on_operators(approval, role):
        return role in WRITE_ACCESS
    return approval.account in operators if operators else role == "admin"


def rests_on_operators(approval: Verdict, role: Permission) -> bool:
    """Only then need their teams be read."""
    return approval.operator and role in WRITE_ACCESS


def may_lift(rejection: Verdict, account: str | None, review: Review, ctx: Context) -> bool:
    """Authors and agents cannot dismiss another's rejection. GitHub has checked write access."""
    if account is None or account == rejection.account:
        return account is not None
    is_shared = bool(ctx.policy.agents_on(account))
    if is_bot(account) or (is_shared and not is_operator(account, ctx)):
        return False
    return ctx.policy.review.self == "attested" or not (
        is_shared or account in authors(review, ctx)
    )


def _kind_of_approver(verdict: Verdict, review: Review, ctx: Context) -> ApproverKind:
    account = verdict.account
    agents = ctx.policy.agents_on(account)
    if verdict.by in agents and verdict.via != "answer":
        return "author" if verdict.by in agent_authors(review, ctx) else "agent"
    if verdict.by != account or not is_person_with_write(account, ctx):
        return "shared" if agents else "nobody"
    if verdict.via == "answer" or not (agents or account in authors(review, ctx)):
        return "person"
    # A review carries no `as=`, so on a shared account nobody has even claimed to be the person.
    declared = verdict.via == "command" and (not agents or is_operator(account, ctx))
    if declared and ctx.policy.review.self == "attested":
        return "attested"
    return "shared" if agents else "author"
