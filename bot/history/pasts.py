"""From an item's node and its whole timeline to its `Past`."""

from collections.abc import Iterator

from bot.github.nodes import AppIdentity, Node, account, closed_at, instant, nodes, subject_of
from bot.github.pull_nodes import head_repo
from bot.github.timeline import actor_node, read_timeline, time_of
from contracts.history.past import Commit, Past, Shift, ShiftKind
from contracts.workflow.events import Closed, Event, Incidental, Merged
from contracts.workflow.facts import Pull

_SHIFTS: dict[str, ShiftKind] = {
    "AssignedEvent": "assigned",
    "UnassignedEvent": "unassigned",
    "ReviewRequestedEvent": "requested",
    "ReviewRequestRemovedEvent": "unrequested",
    "ConvertToDraftEvent": "draft",
    "ReadyForReviewEvent": "ready",
}
_MEMBERS = ("OWNER", "MEMBER", "COLLABORATOR")
_NO_TEXT = {"body": "", "lastEditedAt": None}
"""Comments count as talk. A `/close` or an `/approve` in them was meant for another bot."""


def past_of(repo: str, item: Node, timeline: list[Node]) -> Past:
    is_pull = item["__typename"] == "PullRequest"
    commits = (node["commit"] for node in nodes(item.get("commits")))
    events = _events(item, timeline)
    members = (node for node in (item, *timeline) if _is_by_a_member(node))
    return Past(
        subject=subject_of(repo, item),
        title=item["title"],
        url=item["url"],
        closed_at=closed_at(item),
        labels=frozenset(label["name"] for label in nodes(item["labels"])),
        assignees=frozenset(user["login"].lower() for user in nodes(item["assignees"])),
        pull=_pull(item) if is_pull else None,
        events=tuple(event for event in events if not isinstance(event, Incidental)),
        incidental=tuple(event for event in events if isinstance(event, Incidental)),
        shifts=tuple(_shifts(timeline)),
        commits=tuple(Commit(each["oid"], instant(each["committedDate"])) for each in commits),
        members=frozenset(filter(None, (account(node["author"]) for node in members))),
    )


def _events(item: Node, timeline: list[Node]) -> tuple[Event, ...]:
    """An imported item can be closed with no event that says so."""
    known = [node | _NO_TEXT for node in _as_given(timeline)]
    events = read_timeline(item | _NO_TEXT, known, True, AppIdentity()).events
    if item["closed"] and not any(isinstance(event, Closed | Merged) for event in events):
        return (*events, Closed(kind="closed", id="closed", at=item["closedAt"]))
    return events


def _is_by_a_member(node: Node) -> bool:
    return node.get("authorCanPushToRepository") or node.get("authorAssociation") in _MEMBERS


def _as_given(timeline: list[Node]) -> Iterator[Node]:
    """A dismissed review reads as dismissed from the start. Its dismissal says what it was."""
    was = {
        node["review"]["id"]: {"state": node["previousReviewState"]}
        for node in timeline
        if node.get("review")
    }
    return (node | was.get(node["id"], {}) for node in timeline)


def _shifts(timeline: list[Node]) -> Iterator[Shift]:
    for node in timeline:
        at, by = time_of(node), account(actor_node(node))
        if kind := _SHIFTS.get(node["__typename"]):
            yield Shift(
                at, kind, by, account(node.get("assignee") or node.get("requestedReviewer"))
            )
        elif node.get("submittedAt"):
            yield Shift(at, "remarked" if node["state"] == "COMMENTED" else "reviewed", by, by)


def _pull(item: Node) -> Pull:
    return Pull(
        head=item["headRefOid"],
        branch=item["headRefName"],
        base=item["baseRefName"],
        head_repo=head_repo(item),
        draft=item["isDraft"],
    )
