"""Whose word a verdict is. It is asked again on every pass, since access and policies change."""

from contracts.actors import is_bot
from contracts.facts import PERMISSION
from contracts.verdicts import Verdict, Voice
from handlers.actors import is_operator
from handlers.context import Context
from handlers.gate import PEOPLE


def voiced(verdict: Verdict, ctx: Context) -> Verdict:
    voice = _voice(verdict, ctx)
    operator = voice in PEOPLE and is_operator(verdict.account, ctx)
    return verdict.evolve(voice=voice, operator=operator)


def _voice(verdict: Verdict, ctx: Context) -> Voice:
    account, author = verdict.account, ctx.subject.author
    agents = ctx.policy.agents_on(account)
    if verdict.by in agents and verdict.via != "answer":
        wrote_it = author is not None and verdict.by in ctx.policy.agents_on(author)
        return "author" if wrote_it else "agent"
    if verdict.by != account or not _is_writer(account, ctx):
        return "shared" if agents else "nobody"
    if verdict.via == "answer" or not (agents or account == author):
        return "person"
    # A review carries no `as=`, so on a shared account nobody has even claimed to be the person.
    declared = verdict.via == "command" and (not agents or is_operator(account, ctx))
    if declared and ctx.policy.review.self == "attested":
        return "attested"
    return "shared" if agents else "author"


def _is_writer(account: str, ctx: Context) -> bool:
    return not is_bot(account) and ctx.fact(PERMISSION, account) in ("admin", "write")
