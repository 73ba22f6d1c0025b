"""The few things that a first policy depends on, from flags or from questions."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import typer

from bot.client.connection import run_as_person
from bot.config.env_files import load_settings
from bot.config.environment import SettingsError
from bot.github import GitHubError
from bot.reading.cache import Cache
from bot.runner.clients.headless import ADAPTERS
from contracts.core.base import InputError
from contracts.policy.values import normalised

CLIENTS = tuple(ADAPTERS)
WAYS_TO_APPROVE = """\
A review on GitHub does not count on your own change, or from an account that agents use.
  code      You approve with a secret token, in the inbox or from your phone.
  attested  You comment `/approve SHA`. There is no secret, but any agent on your account could
            post the same comment, so the check no longer shows that a person looked."""


class Approval(StrEnum):
    CODE = "code"
    ATTESTED = "attested"


@dataclass(frozen=True)
class Answers:
    me: str
    teammates: tuple[str, ...]
    agents: dict[str, str]
    """Each one's account."""
    approval: Approval | None
    """None where reviews on GitHub are enough."""


def gather(
    me: str | None,
    teammates: Sequence[str],
    agents: Sequence[str],
    approval: Approval | None,
    *,
    ask: bool,
) -> Answers:
    """Whatever a flag has settled is not asked."""
    me = normalised(me or _my_login(ask))
    if ask and not teammates:
        teammates = [_ask("Teammates' logins, or none if you work alone", "none")]
    if ask and not agents:
        agents = _ask_for_agents(me)
    others = tuple(name for name in _words(teammates) if name != me)
    named = (word.partition("=") for word in _words(agents))
    accounts = {name: normalised(account) or me for name, _, account in named}
    if approval is None and (not others or me in accounts.values()):
        approval = _ask_for_approval() if ask else Approval.CODE
    return Answers(me, others, accounts, approval)


def _my_login(ask: bool) -> str:
    async def viewer(cache: Cache) -> str:
        return str((await cache.gateway.get("/user"))["login"])

    try:
        login = run_as_person(load_settings(), viewer)
    except (SettingsError, GitHubError) as error:
        if not ask:
            raise InputError(f"Give your GitHub login with --me. {error}") from None
        login = None
    return _ask("Your GitHub login", login) if ask else str(login)


def _ask_for_agents(me: str) -> list[str]:
    installed = " ".join(filter(shutil.which, CLIENTS)) or CLIENTS[0]
    names = _words([_ask(f"Your agents, such as {' '.join(CLIENTS)}, or none", installed)])
    return [f"{name}={_ask(f'The GitHub account that {name} uses', me)}" for name in names]


def _ask_for_approval() -> Approval:
    typer.echo(WAYS_TO_APPROVE)
    while (typed := normalised(_ask("Approve by", Approval.CODE.value))) not in list(Approval):
        typer.echo("Answer code or attested.")
    return Approval(typed)


def _ask(question: str, default: str | None) -> str:
    return str(typer.prompt(question, default)).strip()


def _words(texts: Sequence[str]) -> list[str]:
    words = map(normalised, " ".join(texts).replace(",", " ").split())
    return [word for word in dict.fromkeys(words) if word != "none"]
