"""One run of a client: its repositories, and who the actor is in each."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from bot.client.batch import Batch, literal
from bot.client.names import read_actor
from bot.github import GitHubError, NotFound
from bot.github.branch_rules import gate_of
from bot.github.nodes import Node, other_item, present
from bot.reading.cache import Cache
from bot.reading.repository import Repository
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.core.text import as_code
from contracts.workflow.actors import Permission, is_bot
from contracts.workflow.facts import ITEM, OtherItem
from handlers.agenda.identity import Identity, account_for

_POLICY = "...PolicyPlace ...PolicyPast"
_REPOSITORY = f"""
  __typename id databaseId isPrivate isArchived viewerPermission {_POLICY}
  defaultBranchRef {{ name ...BranchRules }}
  labels(first: 100) {{
    more: pageInfo {{ hasNextPage endCursor }} nodes {{ id name description color createdAt }}
  }}
  issues(states: OPEN) {{ totalCount }}
  pullRequests(states: OPEN) {{ totalCount }}
  closedIssues: issues(states: CLOSED) {{ totalCount }}
  closedPulls: pullRequests(states: [CLOSED, MERGED]) {{ totalCount }}
"""
_ROLES = "collaborators(first: 100) { edges { permission node { login } } }"
_LEVELS: dict[str | None, Permission] = {"ADMIN": "admin", "MAINTAIN": "write", "WRITE": "write"}


@dataclass(frozen=True)
class RepoAccess:
    """A repository, and the actor in it. `writable` is about the token."""

    repo: Repository
    node: Node
    me: Identity
    writable: bool


def repository_field(name: str, selection: str) -> str:
    owner, _, rest = name.partition("/")
    return f"repository(owner: {literal(owner)}, name: {literal(rest)}) {{ {selection} }}"


class Client:
    """`actor` is the name given, if any."""

    def __init__(self, cache: Cache, actor: str | None) -> None:
        self.cache, self.batch = cache, Batch(cache.gateway)
        self.actor = read_actor(actor)
        self.facts: dict[str, OtherItem] = {}
        self._asked: dict[str, asyncio.Task[RepoAccess]] = {}
        self._viewer: asyncio.Task[Node] | None = None

    async def viewer(self) -> str:
        self._viewer = self._viewer or asyncio.create_task(self.batch.ask("viewer { login }"))
        return str((await asyncio.shield(self._viewer))["login"]).lower()

    async def access(self, name: str) -> RepoAccess:
        if name not in self._asked:
            self._asked[name] = asyncio.create_task(self._read(name))
        return await asyncio.shield(self._asked[name])

    async def _read(self, name: str) -> RepoAccess:
        node, defaults, viewer = await asyncio.gather(
            self.batch.ask(repository_field(name, _REPOSITORY), 5),
            self._defaults(name.partition("/")[0]),
            self.viewer(),
        )
        listed = {
            "id": node["databaseId"],
            "node_id": node["id"],
            "full_name": node["nameWithOwner"],
            "private": node["isPrivate"],
        }
        repo = self.cache.repos.setdefault(listed["id"], Repository(self.cache.gateway, listed))
        await repo.follow_policy([node, defaults])
        repo.labels.know_all(node["labels"])
        repo.own_policy_sha, repo.read = node["policy"] and node["policy"].get("oid"), True
        repo.gate = node["defaultBranchRef"] and gate_of(node["defaultBranchRef"])
        level = _LEVELS.get(node["viewerPermission"], "read")
        if level != "read":
            repo.people.know(viewer, level)
        me = await self._identity(repo, viewer, level)
        return RepoAccess(repo, node, me, writable=level != "read" or is_bot(viewer))

    async def roles(self, access: RepoAccess) -> dict[str, Permission]:
        """Those of the first 100 collaborators, which only someone with write access may list."""
        found: Node = {}
        with suppress(GitHubError):  # The rules then ask for what they need.
            found = await self.batch.ask(repository_field(access.repo.name, _ROLES))
        edges = present((found.get("collaborators") or {}).get("edges") or [])
        return {it["node"]["login"].lower(): _LEVELS.get(it["permission"], "read") for it in edges}

    async def learn_status(self, ref: ItemRef) -> None:
        """Add to `facts` whether an item is still open."""
        field = f"other: issueOrPullRequest(number: {ref.number}) {{ ...Other }}"
        node = None
        with suppress(NotFound):
            node = (await self.batch.ask(repository_field(ref.repo, field)))["other"]
        found = other_item(node) if node else OtherItem(ref=ref, status="missing")
        self.facts[ITEM.question(ref)] = found

    async def _defaults(self, owner: str) -> Node | None:
        with suppress(NotFound):
            found: Node = await self.batch.ask(repository_field(f"{owner}/.github", _POLICY))
            return found
        return None

    async def _identity(self, repo: Repository, viewer: str, level: Permission) -> Identity:
        account = account_for(self.actor, viewer, repo.policy)
        if account != viewer:
            level = "none" if is_bot(account) else await repo.people.permission(repo.name, account)
        teams = [] if is_bot(account) else repo.policy.operator_teams
        own = [team for team in teams if account in (await repo.members(team) or ())]
        return Identity(self.actor, account, level, repo.policy, self.cache.gateway.now(), own)


def primary(accesses: list[RepoAccess]) -> RepoAccess:
    """The repository whose policy speaks for the actor's work outside. Checks the actor's name."""
    known = [access for access in accesses if access.me.exists]
    if not known:
        raise InputError(
            f"{as_code(accesses[0].me.actor.name)} is no login, nor an actor in the policy."
        )
    access = min(known, key=lambda p: (p.me.actor.kind != "agent", p.repo.policy.home is None))
    if access.me.actor.kind == "undeclared":
        account = access.me.actor.account
        names = ", ".join(access.repo.policy.agents_on(account))
        raise InputError(f"{account} is shared. Set WAKELINE_ACTOR or --as to one of {names}.")
    return access
