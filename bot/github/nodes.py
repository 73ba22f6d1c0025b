"""Small readings of GraphQL nodes that every read shares."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from bot.github.http.hidden import Hidden
from bot.github.http.problems import QueryProblem
from contracts.core.markers import MarkerKind, read_marker
from contracts.core.refs import ItemRef
from contracts.record import Subject
from contracts.workflow.actors import is_bot
from contracts.workflow.facts import OtherItem

Node = dict[str, Any]

REST_ALIASES: dict[tuple[int | None, str], str] = {(198982749, "copilot"): "copilot-swe-agent[bot]"}
"""Apps that REST shows under a display name, by id and that name."""


@dataclass(frozen=True)
class AppIdentity:
    """Whose comments are cards.

    A reader with a personal token may not know the App's name. It then trusts any App but
    `impostors`, the agents that the policy lists.
    """

    login: str | None = None
    installed_at: datetime | None = None
    impostors: frozenset[str] = frozenset()
    id: int | None = None

    def is_app(self, who: Node | None) -> bool:
        return self.login is not None and account(who) == self.login

    def may_be_app(self, who: Node | None) -> bool:
        name = account(who)
        if self.login or name is None:
            return self.is_app(who)
        return is_bot(name) and name not in self.impostors

    def wrote(self, node: Node) -> bool:
        """The App wrote it, and nobody else has edited it. A deleted account edits as null."""
        edited = node.get("editor") or node.get("lastEditedAt")
        by_itself = not edited or account(node["editor"]) == account(node["author"])
        return self.may_be_app(node["author"]) and by_itself

    def marker_in(self, node: Node, kind: MarkerKind) -> str | None:
        """The JSON in a marker of this kind, if the App alone wrote the comment or body."""
        marker = read_marker(node["body"]) if self.wrote(node) else None
        return marker.json if marker and marker.kind == kind else None


def account(who: Node | None) -> str | None:
    """GraphQL drops an App's `[bot]`, and a person can have the same bare name."""
    if not who or "login" not in who:
        return None
    login: str = who["login"].lower()
    return f"{login.removesuffix('[bot]')}[bot]" if who["__typename"] == "Bot" else login


def rest_account(user: Node | None) -> str | None:
    """A user in a REST reply or a webhook, under the name that `account` gives it."""
    if not user:
        return None
    login: str = user["login"].lower()
    return REST_ALIASES.get((user.get("id"), login), login)


def instant(text: str) -> datetime:
    return datetime.fromisoformat(text)


def nodes(connection: Node | None) -> list[Node]:
    """Those that show. A list that is hidden as a whole is not empty, so it is an error."""
    if isinstance(connection, Hidden):
        raise connection.error()
    return present(connection["nodes"]) if connection else []


def present(found: Iterable[Node | None]) -> list[Node]:
    return [node for node in found if node]


def ref_of(node: Node) -> ItemRef:
    return ItemRef(node["repository"]["nameWithOwner"].lower(), node["number"])


def subject_of(repo: str, item: Node) -> Subject:
    return Subject(
        ref=ItemRef(repo, item["number"]),
        is_pull=item["__typename"] == "PullRequest",
        author=account(item["author"]),
        created_at=item["createdAt"],
    )


def closed_at(item: Node) -> datetime | None:
    return instant(item["closedAt"]) if item["closed"] else None


def timeline_of(item: Node) -> Node:
    """An issue's events and a pull request's come under different aliases."""
    connection: Node = item.get("issueEvents") or item["pullEvents"]
    return connection


def other_item(node: Node) -> OtherItem:
    state = node.get("issueState") or node["pullState"]
    item = OtherItem(ref=ref_of(node), status="open", author=account(node.get("author")))
    if state == "OPEN":
        return item
    status: Literal["merged", "unmerged", "completed", "not-planned"]
    if "pullState" in node:
        status = "merged" if state == "MERGED" else "unmerged"
    else:
        status = "completed" if was_planned(node) else "not-planned"
    return item.evolve(
        status=status,
        closed_at=node["closedAt"],
        original=original_of(node),
        side_branch=status == "merged" and _has_side_base(node),
        onward=onward_of(node) if status == "merged" else None,
    )


def original_of(issue: Node) -> ItemRef | None:
    return ref_of(original) if (original := issue.get("duplicateOf")) else None


def onward_of(pull: Node) -> ItemRef | None:
    """The open pull request whose branch is this one's base. The default branch has arrived."""
    if not (pull.get("baseRef") and _has_side_base(pull)):
        return None
    others = map(ref_of, nodes(pull["baseRef"]["associatedPullRequests"] or None))
    own = ref_of(pull)
    return next((ref for ref in others if ref.repo == own.repo and ref != own), None)


def _has_side_base(pull: Node) -> bool:
    default = pull["repository"]["defaultBranchRef"]
    return bool(default) and default["name"] != pull["baseRefName"]


def reviewer_of(who: Node | None) -> str | None:
    """An account, or a team as `acme/core`."""
    return team.lower() if who and (team := who.get("combinedSlug")) else account(who)


def is_team(who: Node | None) -> bool:
    """Of those who can be asked for a review, only a team is ever hidden."""
    return isinstance(who, Hidden) or (who is not None and who.get("__typename") == "Team")


def was_planned(node: Node) -> bool:
    return node["stateReason"] not in ("NOT_PLANNED", "DUPLICATE")


def absent(*fields: str) -> Callable[[QueryProblem], bool]:
    """Tolerates "not found" for these fields, which is a fact. Any other error is a failure."""

    def is_absence(problem: QueryProblem) -> bool:
        names = [part for part in problem.path if isinstance(part, str)]
        return problem.type == "NOT_FOUND" and bool(names) and names[-1] in fields

    return is_absence
