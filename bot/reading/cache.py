"""What has been read of some repositories, and reading more. The App and commands share it."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bot.github import Gateway
from bot.github.authorship import AppIds, Authorship
from bot.github.nodes import AppIdentity, Node, nodes
from bot.github.reader import Reader, SingleRead
from bot.github.snapshots import Reading
from bot.notify.phone import Phone
from bot.reading.arrival import Arrival
from bot.reading.repository import Activity, Repository
from bot.reading.threads import Threads
from contracts.core.refs import ItemRef
from contracts.report.findings import Finding, Summary
from contracts.snapshot import Snapshot
from handlers.core.index import Index
from handlers.fold.findings import findings
from handlers.fold.inputs import covers_the_unseen
from handlers.workflow.label_origins import without_labels


class Cache:
    def __init__(self, gateway: Gateway, app: AppIdentity) -> None:
        self.gateway = gateway
        self.app = app
        self.reader = Reader(gateway)
        self.arrival = Arrival(gateway, self.reader, app)
        self.index = Index()
        self.repos: dict[int, Repository] = {}
        self.card_ids: dict[ItemRef, str] = {}
        self.unreadable: dict[ItemRef, str] = {}
        """The open items whose card cannot be read, and why."""
        app_ids = AppIds(gateway)
        self._authorship: dict[int, Authorship] = defaultdict(lambda: Authorship(app_ids))
        self.threads = Threads()
        self.phone = Phone()
        self.loaded = False
        """The index has been filled, so what it says about all items can be believed."""
        self.exclusive = asyncio.Lock()
        """Held from reading a limit that spans items until the decision is committed."""

    async def add_repo(self, name: str) -> Repository:
        """For a reader that has no installation to list."""
        listed = await self.gateway.get("/repos/{owner}/{repo}", repo=name)
        return self.repos.setdefault(listed["id"], Repository(self.gateway, listed))

    def repo_named(self, name: str) -> Repository | None:
        name = name.lower()
        return next((repo for repo in self.repos.values() if repo.name == name), None)

    def findings_of(self, repo: Repository, item: Summary) -> list[Finding]:
        return findings(item, self.index, repo.policy, self.gateway.now())

    async def refresh(self, repo: Repository) -> Activity:
        former_name = repo.name
        activity = await repo.refresh(people=self.reads_people(repo) and repo.people.is_stale)
        await repo.labels.load()
        if self.phone.channels:
            await repo.remember_team_operators()
        if repo.name != former_name or repo.archived:
            repo.fully_swept_at = None
            self.forget(item.ref for item in self.index.in_repo(former_name))
        return activity

    def forget(self, refs: Iterable[ItemRef]) -> None:
        for ref in list(refs):
            self.index.drop(ref)
            self.card_ids.pop(ref, None)
            self.unreadable.pop(ref, None)
            self.threads.forget(ref)

    async def read(self, repo: Repository, number: int) -> Snapshot | None:
        """One item, with as much of its timeline as a decision needs. None if it is gone."""
        board = self.reads_board(repo)
        read = await self._read_with_lists(repo, number, board)
        if not repo.read or (read.repo, read.policy_sha) != (repo.name, repo.own_policy_sha):
            await self.refresh(repo)
        if self.reads_board(repo) and not board:
            return await self.read(repo, number)
        if (reading := read.reading) is None:
            return None
        names = (label["name"] for label in nodes(reading.item["labels"]))
        await repo.labels.learn(names, repo.policy.labels)
        if self.app.login is None:
            await self.fetch_cards(repo, [reading])
        snapshot, app = self.snapshot(repo, reading), self.app_in(repo)
        if not (snapshot.stored.id or reading.known_card) and reading.likely_card(app):
            await self.fetch_cards(repo, [reading])
            snapshot = self.snapshot(repo, reading)
        while not covers_the_unseen(snapshot, repo.policy):
            if not await self.reader.read_older(repo.node_id, reading, board):
                return None
            await self.recognise(repo, texts_of([reading]))
            snapshot = self.snapshot(repo, reading)
        return await self.arrival.dated(repo, snapshot)

    async def _read_with_lists(self, repo: Repository, number: int, board: bool) -> SingleRead:
        card, changes = self.card_ids.get(repo.ref(number)), repo.labels.changes
        labels, people = repo.read and repo.labels.wants_list, self.reads_people(repo)
        read = await self.reader.item(
            repo.node_id, number, card, board=board, labels=labels, people=people
        )
        repo.labels.know_unless_changed(read.lists.get("labels"), changes)
        repo.people.know_list(read.lists)
        return read

    def reads_people(self, repo: Repository) -> bool:
        """Whether reads bring the collaborators along. A personal token's scopes may forbid it."""
        return False

    def reads_board(self, repo: Repository) -> bool:
        """Only the App does, so a personal token needs no access to projects."""
        return self.app.installed_at is not None and repo.board.in_use

    async def fetch_cards(self, repo: Repository, readings: Sequence[Reading]) -> None:
        """Make a page ready for `snapshot`."""
        await self.reader.fetch_cards(readings, self.possible_app(repo))
        await self.recognise(repo, texts_of(readings))

    def snapshot(self, repo: Repository, reading: Reading) -> Snapshot:
        snapshot = reading.snapshot(self.app_in(repo), self.gateway.now())
        snapshot = self.threads.complete(snapshot, repo.policy)
        snapshot = without_labels(snapshot, repo.labels.foreign(repo.policy.labels), repo.policy)
        snapshot = replace(snapshot, app_slug=(self.app.login or "").removesuffix("[bot]"))
        self.unreadable.pop(snapshot.subject.ref, None)
        if snapshot.stored.unreadable and snapshot.open:
            self.unreadable[snapshot.subject.ref] = snapshot.stored.unreadable
        return snapshot

    async def recognise(self, repo: Repository, written: Iterable[Node]) -> None:
        """With a personal token, `app_in` can judge only the comments and issues shown here."""
        if self.app.login is None:
            await self._authorship[repo.id].learn(repo.name, written, _anyone(repo), _app_ids(repo))

    def app_in(self, repo: Repository) -> AppIdentity:
        if self.app.login:
            return self.app
        return self._authorship[repo.id].identity(repo.name, _anyone(repo), _app_ids(repo))

    def possible_app(self, repo: Repository) -> AppIdentity:
        """Whose comments are worth fetching. Until the App is known, no suspect is passed over."""
        app = self.app_in(repo)
        return app if app.login else _anyone(repo)


def texts_of(readings: Iterable[Reading]) -> Iterator[Node]:
    for reading in readings:
        yield from reading.fetched
        yield from (it for it in nodes(reading.connection) if it["__typename"] == "IssueComment")
        yield reading.item


def _anyone(repo: Repository) -> AppIdentity:
    agents = repo.policy.actors.values()
    return AppIdentity(impostors=frozenset(a for agent in agents for a in agent.accounts))


def _app_ids(repo: Repository) -> frozenset[int]:
    """The policy's word comes first, since it is how a wrong or unreadable rule is overruled."""
    if repo.policy.app_id:
        return frozenset([repo.policy.app_id])
    return frozenset(filter(None, repo.gate.apps if repo.gate else ()))
