"""What GitHub lets each signed-in person see. A page reads it from memory."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import structlog
from cachetools import LRUCache

from bot.engine.app import Engine
from bot.engine.process.accounts import account_of
from bot.github import GitHubError
from bot.reading.repository import Repository
from contracts.workflow.actors import Permission

TRUSTED_FOR = 300
"""Seconds. GitHub tells the App nothing when someone loses access, so a role must run out."""
RENEWED_AFTER = 60
SECONDS_PER_REPOSITORY = 10
"""With many repositories roles are renewed less often, to spare the installation's quota."""
LATEST_RENEWAL = 240
PATIENCE = 5.0
AT_ONCE = 4

log = structlog.get_logger()


class _Role(NamedTuple):
    permission: Permission
    asked_at: float


@dataclass
class _Person:
    roles: dict[int, _Role] = field(default_factory=dict)
    """By repository id."""
    asking: asyncio.Task[None] | None = None
    failed_at: float = 0


class Roles:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._people: LRUCache[str, _Person] = LRUCache(1000)

    async def of(self, login: str) -> tuple[dict[str, Permission], tuple[str, ...]]:
        """The repositories that the person may see, and what is lacking.

        It waits for GitHub only if a role is not known. An ageing one is renewed behind the page.
        """
        person, repos = self._people.setdefault(login, _Person()), self._repos(login)
        self._renew(login, person, repos)
        if person.asking and self._older_than(TRUSTED_FOR, person, repos):
            await asyncio.wait([person.asking], timeout=PATIENCE)
        unknown = set(self._older_than(TRUSTED_FOR, person, repos))
        known = ((repo, person.roles[repo.id].permission) for repo in repos if repo not in unknown)
        seen = {repo.name: role for repo, role in known if _may_see(role, repo)}
        lacks = list(self._out_of_reach())
        if unknown:
            lacks.append("Some repositories are left out until GitHub confirms your access.")
        elif repos and not seen:
            lacks.append(f"On GitHub, {login} has access to none of this App's repositories.")
        return seen, tuple(lacks)

    async def close(self) -> None:
        tasks = [person.asking for person in self._people.values() if person.asking]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _repos(self, login: str) -> list[Repository]:
        """Where the policy gives the name to an agent or a lane, it stands for no person."""
        served = (repo for it in self._engine.installations.values() for repo in it.repos.values())
        return [repo for repo in served if not repo.policy.is_agent_or_lane(login)]

    def _renew(self, login: str, person: _Person, repos: list[Repository]) -> None:
        age = min(max(RENEWED_AFTER, SECONDS_PER_REPOSITORY * len(repos)), LATEST_RENEWAL)
        is_resting = self._now() - person.failed_at < PATIENCE
        if not (person.asking or is_resting) and (due := self._older_than(age, person, repos)):
            person.asking = asyncio.create_task(self._ask(login, person, due))

    async def _ask(self, login: str, person: _Person, repos: list[Repository]) -> None:
        turns = asyncio.Semaphore(AT_ONCE)

        async def ask_about(repo: Repository) -> None:
            async with turns:
                try:
                    permission = await repo.people.permission_now(repo.name, login)
                    person.roles[repo.id] = _Role(permission, self._now())
                except GitHubError as error:
                    person.failed_at = self._now()
                    log.warning("role not read", repo=repo.name, login=login, reason=str(error))

        try:
            await asyncio.gather(*map(ask_about, repos))
        finally:
            person.asking = None

    def _older_than(self, age: float, person: _Person, repos: list[Repository]) -> list[Repository]:
        since, never = self._now() - age, _Role("none", 0)
        return [repo for repo in repos if person.roles.get(repo.id, never).asked_at <= since]

    def _out_of_reach(self) -> Iterator[str]:
        engine = self._engine
        elsewhere = (it for id, it in engine.listed.items() if id not in engine.installations)
        for account in sorted(map(account_of, elsewhere)):
            yield f"Work in {account} is not shown here, as another replica serves it."
        if engine.started and not engine.is_installed:
            yield f"The App is on no repository yet. Install it at {engine.install_url}"

    def _now(self) -> float:
        return self._engine.github.clock.timestamp()


def _may_see(role: Permission, repo: Repository) -> bool:
    return role in ("admin", "write", "read") or (not repo.private and role != "missing")
