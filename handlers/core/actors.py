"""From accounts to actors, and what each may do."""

import re

from contracts.core.base import InputError
from contracts.core.text import as_code
from contracts.workflow.actors import OPERATOR, WRITE_ACCESS, Actor, Standing, is_bot
from contracts.workflow.events import Commanded, Event
from contracts.workflow.facts import PERMISSION
from handlers.core.context import Context
from handlers.core.teams import STAFFED, access_of, is_member, is_unseen, named_operators

_LOGIN = re.compile(r"[a-z0-9][a-z0-9_-]{0,38}")


def actor_of(event: Event, ctx: Context) -> Actor | None:
    """Who did it. An `as=` that the account may not use is ignored here; see `check_as_name`."""
    account = event.account
    if account is None:
        return None
    if isinstance(event, Commanded) and event.vouched:
        return Actor(account, account, "person", vouched=True)
    agents = ctx.policy.agents_on(account)
    if not agents:
        return Actor(account, account, "bot" if is_bot(account) else "person")
    session = event.line.options.get("session") if isinstance(event, Commanded) else None
    names = _names_on(account, agents, ctx)
    if len(names) == 1:
        return Actor(agents[0], account, "agent", session=session)
    if (as_name := _as_name(event)) not in names:
        return Actor(account, account, "undeclared", shared=True)
    if as_name in agents:
        return Actor(as_name, account, "agent", shared=True, session=session)
    return Actor(account, account, "person", shared=True)


def check_as_name(event: Commanded, actor: Actor, ctx: Context) -> None:
    as_name = _as_name(event)
    if actor.kind == "undeclared":
        names = _names_on(actor.account, ctx.policy.agents_on(actor.account), ctx)
        choices = " or ".join(as_code(f"as={name}") for name in names)
        raise InputError(f"The account {as_code(actor.account)} is shared. Add {choices}.")
    if as_name not in ("", actor.name):
        raise InputError(
            f"The policy does not list the account {as_code(actor.account)} for {as_code(as_name)}."
        )


def _as_name(event: Event) -> str:
    options = event.line.options if isinstance(event, Commanded) else {}
    return options.get("as", "").lower().removeprefix("@")


def _names_on(account: str, agents: tuple[str, ...], ctx: Context) -> tuple[str, ...]:
    is_person_too = account not in agents and is_operator(account, ctx)
    return (*agents, account) if is_person_too else agents


def is_operator(account: str, ctx: Context) -> bool:
    if account in ctx.policy.operators:
        return True
    if any(is_member(account, team, ctx) for team in ctx.policy.operator_teams):
        return True
    if is_bot(account) or named_operators(ctx):
        return False
    return ctx.fact(PERMISSION, account) == "admin"


def can_write(actor: Actor, ctx: Context) -> bool:
    if actor.kind == "bot":
        return False
    if actor.kind == "agent" or actor.shared:
        return True
    return ctx.fact(PERMISSION, actor.account) in WRITE_ACCESS


def is_person_with_write(account: str, ctx: Context) -> bool:
    return not is_bot(account) and ctx.fact(PERMISSION, account) in WRITE_ACCESS


def acts_for(actor: Actor, owner: str | None, ctx: Context) -> bool:
    """Whether a turn that names `owner` is this actor's."""
    if actor.kind == "agent":
        return owner == actor.name or owner in ctx.policy.actors[actor.name].lanes
    if actor.kind != "person":
        return False
    if owner and ctx.policy.is_team(owner):
        return is_member(actor.account, owner, ctx)
    return owner == actor.name or (owner == OPERATOR and is_operator(actor.account, ctx))


def owner_named(name: str, ctx: Context) -> str:
    """The name that a turn goes by: an account that one agent has to itself is that agent."""
    name = name.lower().removeprefix("@")
    agents = ctx.policy.agents_on(name)
    return agents[0] if agents and len(_names_on(name, agents, ctx)) == 1 else name


def standing_of(owner: str, ctx: Context) -> Standing:
    if owner == OPERATOR:
        return "operator"
    if owner in ctx.policy.actors:
        return "agent"
    if owner in ctx.policy.lanes:
        return "lane"
    if ctx.policy.is_team(owner):
        return "team" if access_of(owner, ctx) in STAFFED or is_unseen(owner, ctx) else "unknown"
    permission = ctx.fact(PERMISSION, owner) if _LOGIN.fullmatch(owner) else "missing"
    if permission == "missing":
        return "unknown"
    return "outsider" if permission in ("read", "none") else "person"


def known_owner(typed: str, actor: Actor, ctx: Context) -> str:
    """The owner that a command names. It must be someone who can take a turn."""
    owner = actor.name if typed.lower() == "me" else owner_named(typed, ctx)
    if standing_of(owner, ctx) != "unknown":
        return owner
    if ctx.policy.is_team(owner):
        raise InputError(
            f"{as_code(owner)} is not a team with members that the App can see. "
            "Teams need the App's permission `members: read`."
        )
    raise InputError(
        f"{as_code(owner)} is not a GitHub login, an actor or lane in the policy, or `operator`."
    )
