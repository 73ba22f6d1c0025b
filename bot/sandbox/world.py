"""Everything that one sandbox knows, and the ways to look it up."""

import itertools
from typing import TypeVar

from bot.sandbox import git, objects
from bot.sandbox.clock import Clock, Stamp, stamp_at
from bot.sandbox.errors import found
from bot.sandbox.faults import Faults
from bot.sandbox.limits import Limits
from bot.sandbox.model import Account, App, Installation, IssueType, Node, Repository, Site, Token
from bot.sandbox.webhooks import WebhookSender

N = TypeVar("N", bound=Node)


class World:
    def __init__(self) -> None:
        self.site = Site()
        self.clock = Clock()
        self.faults = Faults()
        self.limits = Limits(self.clock, self.faults)
        self.webhooks = WebhookSender(self.clock, self.faults)
        self.nodes: dict[str, Node] = {}
        self.accounts: dict[str, Account] = {}  # by lower-case login
        self.names: dict[str, Repository] = {}  # by lower-case name, former names too
        self.repos: list[Repository] = []
        self.apps: list[App] = []
        self.installations: list[Installation] = []
        self.tokens: dict[str, Token] = {}
        self.manifest_codes: dict[str, App] = {}
        self._ids = itertools.count(1001)
        self.issue_types = [self.add(IssueType(name=name)) for name in ("Task", "Bug", "Feature")]

    @property
    def app(self) -> App:
        """The App that the sandbox started with."""
        return self.apps[0]

    def next_id(self) -> int:
        return next(self._ids)

    def add(self, node: N) -> N:
        node.id = self.next_id()
        node.created_at = node.updated_at = self.clock.now()
        self.nodes[node.node_id] = node
        return node

    def by_id(self, kind: type[N], number: int) -> N | None:
        node = self.nodes.get(f"{kind.prefix}_kw{number:x}")
        return node if isinstance(node, kind) else None

    def account(self, login: str) -> Account:
        return found(self.accounts.get(login.lower()), f"{login} is not a user")

    def repo(self, name: str) -> Repository:
        return found(self.names.get(name.lower()), f"{name} is not a repository")

    def app_of(self, account: Account) -> App | None:
        return next((app for app in self.apps if app.bot is account), None)

    def commit(
        self,
        repo: Repository,
        parents: list[git.Commit],
        files: git.Files,
        message: str,
        author: Account,
    ) -> git.Commit:
        """A `nonce` header keeps like commits apart, as GitHub's signature does."""
        sequence, tree, now = self.next_id(), git.content_id(files), int(self.clock.seconds())
        signed = f"{author.login} <{author.email}> {now} +0000"
        lines = [f"tree {tree}", *(f"parent {parent.sha}" for parent in parents)]
        lines += [f"author {signed}", f"committer {signed}", f"nonce {sequence}", "", message, ""]
        raw = "\n".join(lines).replace("\0", "").encode(errors="replace")
        signature = git.Signature(author.login, author.email, stamp_at(now), author)
        commit = git.Commit(
            sha=objects.object_id("commit", raw),
            tree=tree,
            parents=parents,
            files=files,
            message=message,
            authored=signature,
            committed=signature,
            sequence=sequence,
            raw=raw,
        )
        repo.commits[commit.sha] = commit
        return commit

    def listed_until(self) -> Stamp:
        """Lists do not yet show what happened after this."""
        lag = self.faults.settings.list_lag
        return self.clock.now(-lag) if lag else "9999"

    def listed(self, nodes: list[N]) -> list[N]:
        if not self.faults.settings.list_lag:
            return nodes
        horizon = self.listed_until()
        return [node for node in nodes if node.created_at <= horizon]
