"""What GitHub stores. Attributes are named after GraphQL's fields, which read them directly."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, dataclass_transform

from bot.sandbox.clock import Stamp
from bot.sandbox.errors import Json
from bot.sandbox.git import Commit, merged_files

if TYPE_CHECKING:
    from bot.sandbox.board import ProjectV2, ProjectV2Item
    from bot.sandbox.ci import CheckSuite, Job, StatusContext


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
class Entity:
    """Subclasses are keyword-only dataclasses that compare by identity."""

    def __init_subclass__(cls) -> None:
        dataclass(cls, eq=False, repr=False, kw_only=True)


class Node(Entity):
    """`World.add` gives a node its id and its times."""

    prefix: ClassVar[str]
    id: int = 0
    created_at: Stamp = ""
    updated_at: Stamp = ""

    @property
    def node_id(self) -> str:
        return f"{self.prefix}_kw{self.id:x}"

    @property
    def typename(self) -> str:
        return type(self).__name__


class Site(Entity):
    """The sandbox's address, which is known only once it listens."""

    url: str = "http://127.0.0.1"


class Account(Node):
    prefix = "U"
    site: Site
    login: str  # as REST spells it, so a bot's ends in [bot]
    kind: str = "User"
    deleted: bool = False
    teams: dict[str, Team] = field(default_factory=dict)
    projects: dict[int, ProjectV2] = field(default_factory=dict)

    @property
    def typename(self) -> str:
        return self.kind

    @property
    def email(self) -> str:
        return f"{self.id}@users.noreply.example.com"

    @property
    def url(self) -> str:
        path = f"apps/{self.login.removesuffix('[bot]')}" if self.kind == "Bot" else self.login
        return f"{self.site.url}/{path}"


class Team(Node):
    prefix = "T"
    organization: Account
    slug: str
    members: list[Account] = field(default_factory=list)


class App(Node):
    prefix = "A"
    name: str
    slug: str
    owner: Account
    bot: Account
    permissions: dict[str, str]
    events: list[str]
    key_number: int | None = None
    webhook_url: str | None = None
    webhook_secret: str = ""
    setup_url: str | None = None

    @property
    def client_id(self) -> str:
        return f"Iv23li{self.id:014d}"


class Installation(Node):
    prefix = "IN"
    app: App
    account: Account
    repos: list[Repository]
    permissions: dict[str, str]
    suspended_at: Stamp | None = None


class Token(Entity):
    installation: Installation
    permissions: dict[str, str]
    repos: list[Repository] | None  # None: all of the installation's
    expires_at: Stamp


class Ruleset(Node):
    prefix = "RRS"
    rules: list[Json]
    branches: list[str]  # names, patterns, ~ALL or ~DEFAULT_BRANCH
    excluded: list[str] = field(default_factory=list)
    admins_bypass: bool = True


class Repository(Node):
    prefix = "R"
    owner: Account
    name: str
    is_private: bool = False
    is_archived: bool = False
    has_issues_enabled: bool = True
    parent: Repository | None = None
    default_branch: str = "main"
    roles: dict[Account, str] = field(default_factory=dict)
    teams: dict[Team, str] = field(default_factory=dict)  # and the role of each
    rulesets: list[Ruleset] = field(default_factory=list)
    protected: dict[str, list[str]] = field(default_factory=dict)  # classic required checks
    commits: dict[str, Commit] = field(default_factory=dict)  # shared with forks
    branches: dict[str, Commit] = field(default_factory=dict)
    other_refs: dict[str, str] = field(default_factory=dict)  # tags and the like, to SHAs
    jobs: dict[str, Job] = field(default_factory=dict)  # what CI checks, by name
    activity: list[Activity] = field(default_factory=list)
    labels: dict[str, Label] = field(default_factory=dict)  # by lower-case name
    items: dict[int, Item] = field(default_factory=dict)
    departed: dict[int, Item | None] = field(default_factory=dict)  # transferred, or deleted
    suites: dict[str, list[CheckSuite]] = field(default_factory=dict)  # by SHA
    statuses: dict[str, list[StatusContext]] = field(default_factory=dict)  # by SHA
    queue: list[MergeQueueEntry] = field(default_factory=list)

    @property
    def name_with_owner(self) -> str:
        return f"{self.owner.login}/{self.name}"

    @property
    def url(self) -> str:
        return f"{self.owner.site.url}/{self.name_with_owner}"

    @property
    def refs(self) -> dict[str, str]:
        heads = {f"refs/heads/{name}": tip.sha for name, tip in self.branches.items()}
        pulls = {f"refs/pull/{pull.number}/head": pull.head.sha for pull in self.pulls}
        return heads | pulls | self.other_refs

    @property
    def collaborators(self) -> list[Account]:
        members = (member for team in self.teams for member in team.members)
        return list(dict.fromkeys([*self.roles, *members]))

    @property
    def pulls(self) -> list[PullRequest]:
        return [item for item in self.items.values() if isinstance(item, PullRequest)]


class Activity(Node):
    prefix = "PSH"
    kind: str
    branch: str
    before: str
    after: str
    actor: Account


class Label(Node):
    prefix = "LA"
    repo: Repository
    name: str
    color: str
    description: str | None = None


class IssueType(Node):
    prefix = "IT"
    name: str


class Writing(Node):
    """Text that has an author and can be edited and reacted to."""

    repo: Repository
    author: Account
    body: str = ""
    editor: Account | None = None
    last_edited_at: Stamp | None = None
    edits: list[tuple[Stamp, Account]] = field(default_factory=list)
    reactions: list[Reaction] = field(default_factory=list)


class Reaction(Node):
    prefix = "REA"
    user: Account
    content: str


class Item(Writing):
    scope: ClassVar[str]  # the App permission that covers it
    number: int
    title: str
    closed_at: Stamp | None = None
    locked: bool = False
    labels: dict[Label, Stamp] = field(default_factory=dict)  # and when each was added
    assignees: list[Account] = field(default_factory=list)
    comments: list[IssueComment] = field(default_factory=list)
    timeline: list[Node] = field(default_factory=list)
    project_items: list[ProjectV2Item] = field(default_factory=list)

    @property
    def closed(self) -> bool:
        return self.closed_at is not None

    @property
    def state(self) -> str:
        return "CLOSED" if self.closed else "OPEN"

    @property
    def url(self) -> str:
        return f"{self.repo.url}/{'issues' if isinstance(self, Issue) else 'pull'}/{self.number}"


class Issue(Item):
    prefix = "I"
    scope = "issues"
    state_reason: str | None = None
    duplicate_of: Issue | None = None
    issue_type: IssueType | None = None
    blocked_by: list[Issue] = field(default_factory=list)
    blocking: list[Issue] = field(default_factory=list)
    parent: Issue | None = None
    sub_issues: list[Issue] = field(default_factory=list)
    closers: list[PullRequest] = field(default_factory=list)


class AutoMergeRequest(Entity):
    enabled_by: Account
    enabled_at: Stamp
    merge_method: str


class PullRequest(Item):
    prefix = "PR"
    scope = "pull_requests"
    head_repository: Repository
    head_ref_name: str
    head: Commit
    base_ref_name: str
    base: Commit  # the base branch as it was when the pull request last changed
    is_draft: bool = False
    merged_at: Stamp | None = None
    merged_by: Account | None = None
    merge_commit: Commit | None = None
    reviews: list[PullRequestReview] = field(default_factory=list)
    requested: list[Account | Team] = field(default_factory=list)
    closes: list[Issue] = field(default_factory=list)
    auto_merge_request: AutoMergeRequest | None = None
    test_merge: tuple[Commit, Commit] | None = None  # the base and head that were last tried

    @property
    def base_tip(self) -> Commit:
        """A closed pull request may outlive its base branch."""
        return self.repo.branches.get(self.base_ref_name, self.base)

    @property
    def conflicts(self) -> bool:
        return merged_files(self.base_tip, self.head) is None

    def ask_if_mergeable(self) -> bool | None:
        """Once the base or the head has moved, the first to ask only starts the test merge."""
        tried, self.test_merge = self.test_merge, (self.base_tip, self.head)
        return not self.conflicts if tried == self.test_merge and not self.closed else None

    @property
    def merged(self) -> bool:
        return self.merged_at is not None

    @property
    def state(self) -> str:
        return "MERGED" if self.merged else super().state

    @property
    def merge_queue_entry(self) -> MergeQueueEntry | None:
        return next((entry for entry in self.repo.queue if entry.pull_request is self), None)


class IssueComment(Writing):
    prefix = "IC"
    item: Item

    @property
    def url(self) -> str:
        return f"{self.item.url}#issuecomment-{self.id}"


class PullRequestReview(Writing):
    prefix = "PRR"
    pull_request: PullRequest
    state: str
    commit: Commit | None
    comments: list[PullRequestReviewComment] = field(default_factory=list)

    @property
    def url(self) -> str:
        return f"{self.pull_request.url}#pullrequestreview-{self.id}"


class PullRequestReviewComment(Writing):
    prefix = "PRRC"
    pull_request_review: PullRequestReview
    path: str
    line: int
    reply_to: PullRequestReviewComment | None = None

    @property
    def url(self) -> str:
        return f"{self.pull_request_review.pull_request.url}#discussion_r{self.id}"


class Event(Node):
    """A timeline entry: `kind` is its GraphQL type and `details` holds its other fields."""

    prefix = "EV"
    repo: Repository
    kind: str
    actor: Account
    details: dict[str, Any]

    @property
    def typename(self) -> str:
        return self.kind


class MergeQueueEntry(Node):
    prefix = "MQE"
    repo: Repository
    pull_request: PullRequest
    enqueuer: Account
    base_commit: Commit | None = None
    head_commit: Commit | None = None
