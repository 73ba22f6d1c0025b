"""What is known of one repository. All of it can be read again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from bot.github import Gateway, document
from bot.github.branch_rules import gate_of
from bot.github.labels import LabelCatalog
from bot.github.nodes import Node, absent, instant, nodes
from bot.github.people import People, is_about_people
from bot.github.policies import PolicyInForce, policy_in_force, renames_in
from bot.github.policy_places import PolicyPlace
from bot.github.reports import Reports
from bot.github.revisions import Revisions
from bot.github.teams import Members, Teams
from bot.reading.board import BoardLink
from bot.reading.failures import Failures
from bot.reading.heads import Heads
from contracts.core.refs import ItemRef, Sha, is_team_name
from contracts.ledger.card import FORMAT, Card
from contracts.policy.model import Policy
from contracts.report.findings import Finding, Summary
from contracts.review.branch import Gate
from contracts.snapshot import Snapshot
from contracts.workflow.actors import OPERATOR
from handlers.fold.summary import summarise

MOST_MENTIONED = 10
"""Members of a team. A larger one is mentioned only as a team."""


@dataclass(frozen=True)
class Activity:
    """Enough to tell which lists are worth reading."""

    open_count: int
    open_changed_at: datetime | None
    closed_changed_at: datetime | None

    def any_since(self, moment: datetime) -> bool:
        return any(at and at >= moment for at in (self.open_changed_at, self.closed_changed_at))


@dataclass(frozen=True)
class FilesSeen:
    head: Sha
    paths: tuple[str, ...]
    files: frozenset[str]


class Repository:
    """Keyed by id, since a name can change."""

    def __init__(self, gateway: Gateway, listed: Node) -> None:
        self._gateway = gateway
        self.id: int = listed["id"]
        self.node_id: str = listed["node_id"]
        self.name: str = listed["full_name"].lower()
        self.private: bool = listed["private"]
        self.is_personal = listed.get("owner", {}).get("type") == "User"
        self.known_since = gateway.now()
        self.archived = False
        self.has_issues = True
        self.default_branch: str | None = None
        self.default_head: Sha | None = None
        self.gate: Gate | None = None
        self.in_force = PolicyInForce()
        self._policy_places: list[PolicyPlace] | None = None
        self._renames: dict[str, str] | None = None
        self.own_policy_sha: Sha | None = None
        self.decisions_seen: FilesSeen | None = None
        self.read = False
        self.gaps: dict[str, Finding] = {}
        """Findings about the repository itself, by what they are about."""
        self.failures = Failures()
        self.labels = LabelCatalog(gateway, self.node_id)
        self.people = People(gateway)
        self.teams = Teams(gateway)
        self.team_operators: set[str] = set()
        """As last read, for when GitHub cannot be asked."""
        self.revisions = Revisions(gateway, self.node_id)
        self.heads = Heads()
        self.reports = Reports(gateway, self.node_id)
        self.board = BoardLink()
        self.swept_at: datetime | None = None
        self.swept_head: Sha | None = None
        self.fully_swept_at: datetime | None = None
        """None asks for a full sweep."""

    @property
    def policy(self) -> Policy:
        return self.in_force.policy

    @property
    def policy_blobs(self) -> dict[str, Sha]:
        """The newest version of each file that may be its policy, by the repository that has it."""
        return {place.repo: place.sha for place in self._policy_places or () if place.sha}

    @property
    def decisions_unseen(self) -> bool:
        """Whether a decision may have been merged since the last look."""
        seen, paths = self.decisions_seen, self.policy.paths.decisions
        moved = seen is None or (seen.head, seen.paths) != (self.default_head, paths)
        return moved and bool(paths) and self.has_issues

    def ref(self, number: int) -> ItemRef:
        return ItemRef(self.name, number)

    def as_stored(self, snapshot: Snapshot) -> Summary:
        """The item as its card has it, with none of the newer events applied."""
        return summarise(snapshot, snapshot.stored.card or Card(version=FORMAT), self.policy)

    async def refresh(self, people: bool = False) -> Activity:
        owner = self.name.partition("/")[0]
        variables = {"repo": self.node_id, "owner": owner, "past": not self.read}
        data = await self._gateway.query(
            document("repository"),
            variables | {"people": people},
            tolerate=lambda it: is_about_people(it) or absent("defaults")(it),
        )
        repo, branch = data["repo"], data["repo"]["defaultBranchRef"]
        self.people.know_list(repo)
        await self.follow_policy([repo, data["defaults"]])
        self.name, self.private = repo["nameWithOwner"].lower(), repo["isPrivate"]
        self.archived, self.has_issues = repo["isArchived"], repo["hasIssuesEnabled"]
        self.default_branch = branch and branch["name"]
        self.default_head = branch and branch["target"]["oid"]
        self.gate = branch and gate_of(branch)
        self.own_policy_sha = repo["policy"].get("oid") if repo["policy"] else None
        self.labels.know(repo["labels"])
        self.read = True
        return Activity(
            repo["openIssues"]["totalCount"] + repo["openPulls"]["totalCount"],
            _latest(repo["openIssues"], repo["openPulls"]),
            _latest(repo["closedIssues"], repo["closedPulls"]),
        )

    async def follow_policy(self, candidates: list[Node | None]) -> None:
        """The repository's own file, or else the one in its owner's `.github` repository."""
        had_one = {it.node_id for it in self._policy_places or () if it.has_past or it.blob}
        found = (PolicyPlace.of(repo) for repo in candidates if repo)
        places = [replace(it, has_past=it.has_past or it.node_id in had_one) for it in found]
        if places != self._policy_places:
            self._enforce(await policy_in_force(self._gateway, places, self.in_force))
            self._policy_places = places

    def miss_policy(self, card: Card) -> None:
        """After a restart, only the cards remember a policy of which git shows no trace."""
        places = self._policy_places or ()
        if self.in_force.source or any(each.has_past for each in places):
            return
        if any(entry.policy for entry in card.ledger):
            defaults = f"{self.name.partition('/')[0]}/.github"
            self._enforce(self.in_force.lost(defaults, self._gateway.now()))

    def _enforce(self, in_force: PolicyInForce) -> None:
        if in_force == self.in_force:
            return
        self.in_force, self._renames = in_force, None
        if self.policy.board != self.board.board:
            self.board = BoardLink(self.policy.board)
        self.fully_swept_at = None

    async def renames(self) -> dict[str, str]:
        while self._renames is None:
            in_force = self.in_force
            found = await renames_in(self._gateway, self._policy_places or (), in_force)
            if in_force == self.in_force:  # Or else it changed meanwhile.
                self._renames = found
        return self._renames

    async def members(self, team: str) -> Members:
        """None for what is no team of this repository's organisation."""
        is_own = is_team_name(team) and team.partition("/")[0] == self.name.partition("/")[0]
        return await self.teams.members(team) if is_own else None

    async def named_operators(self) -> list[str]:
        """The policy's entries that stand for someone. With none, the operators are the admins."""
        return [
            it for it in self.policy.operators if not is_team_name(it) or await self.members(it)
        ]

    async def remember_team_operators(self) -> None:
        teams = [await self.members(team) or () for team in self.policy.operator_teams]
        self.team_operators = {login for team in teams for login in team}

    async def names_behind(self, owner: str) -> list[str]:
        """The owner, or the accounts and teams that `operator` stands for."""
        if owner != OPERATOR:
            return [owner]
        return self._present(await self.named_operators() or await self.people.admins(self.name))

    async def members_to_tell(self, name: str) -> list[str]:
        return self._present(await self.members(name) or ()) if self.policy.is_team(name) else []

    async def people_behind(self, owner: str) -> list[str]:
        """Whom to mention for an owner who is a person, a team or `operator`.

        An App's mention of a team does not always notify it. Its members are named too, unless
        that would make them public.
        """
        names = await self.names_behind(owner)
        teams = [await self.members_to_tell(name) for name in names if self.private]
        members = (login for team in teams if len(team) <= MOST_MENTIONED for login in team)
        return list(dict.fromkeys([*names, *members]))

    def _present(self, names: Sequence[str]) -> list[str]:
        now = self._gateway.now()
        return [it for it in names if not self.policy.is_away(it.lower(), now)] or list(names)


def _latest(*connections: Node) -> datetime | None:
    times = (instant(node["updatedAt"]) for each in connections for node in nodes(each))
    return max(times, default=None)
