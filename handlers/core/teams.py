"""Who is in a team, and whether a team has anyone who can act."""

from collections.abc import Iterable

from contracts.core.refs import is_team_name
from contracts.workflow.actors import is_bot
from contracts.workflow.teams import MEMBER, TEAM, Access
from handlers.core.context import Context

STAFFED = ("write", "read")


def is_member(account: str, team: str, ctx: Context) -> bool:
    return not is_bot(account) and ctx.fact(MEMBER, f"{team} {account}")


def access_of(team: str, ctx: Context, without: Iterable[str] = ()) -> Access:
    return ctx.fact(TEAM, " ".join([team, *sorted(set(without))]))


def is_unseen(name: str | None, ctx: Context) -> bool:
    """A team that a personal token cannot read. The App may be able to, so the card stands."""
    is_team = ctx.mode == "watching" and name is not None and ctx.policy.is_team(name)
    return is_team and access_of(name or "", ctx) == "hidden"


def named_operators(ctx: Context) -> list[str]:
    """The policy's entries that stand for someone. With none, the operators are the admins.

    Only the App may conclude that a team stands for nobody, since that gives the admins authority.
    """
    return [
        name
        for name in ctx.policy.operators
        if not is_team_name(name) or ctx.mode == "watching" or access_of(name, ctx) in STAFFED
    ]


def away(ctx: Context) -> set[str]:
    return {login for login in ctx.policy.people if ctx.policy.is_away(login, ctx.now)}
