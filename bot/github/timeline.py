"""From timeline nodes to events. What the App did itself is no input, only a trace."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any

from pydantic import TypeAdapter, ValidationError

from bot.github.board import read_move
from bot.github.nodes import (
    AppIdentity,
    Node,
    account,
    instant,
    is_team,
    original_of,
    ref_of,
    reviewer_of,
    was_planned,
)
from bot.github.pull_nodes import merge_group, replies_in
from contracts.core.markers import Relay, Said, read_marker
from contracts.snapshot import Timeline
from contracts.workflow.events import Event

UNDO_WINDOW = timedelta(minutes=2)
LABEL_EVENTS = {"LabeledEvent": "labeled", "UnlabeledEvent": "unlabeled"}
LEAD, MOST_MENTIONS = 100, 5
"""Of a closer's text: the characters before each mention of the issue, and how many are kept."""
_EVENT: TypeAdapter[Event] = TypeAdapter(Event)

Fields = dict[str, Any]


def read_timeline(item: Node, nodes: list[Node], whole: bool, app: AppIdentity) -> Timeline:
    found = [*_relayed(item, app), *_by_others(_in_context(item, _as_submitted(nodes)), app)]
    return Timeline(
        events=tuple(map(_EVENT.validate_python, found)),
        starts_at=None if whole else min(map(time_of, nodes), default=instant(item["updatedAt"])),
        said=frozenset(id for node in nodes if (id := _said(node, app))),
        awaiting_reaction=frozenset(node["id"] for node in nodes if has_thumb(node) is False),
        written_at=frozenset(
            time_of(n)
            for n in nodes
            if n["__typename"] == "IssueComment" and app.is_app(n["author"])
        ),
        ids=frozenset(filter(None, [merge_group(item), *(node["id"] for node in nodes)])),
    )


def time_of(node: Node) -> datetime:
    return instant(node.get("submittedAt") or node["createdAt"])


def actor_node(node: Node) -> Node | None:
    return node.get("actor") or node.get("author")


def has_thumb(node: Node) -> bool | None:
    """None for a node that takes no reactions."""
    if "reactionGroups" not in node:
        return None
    groups = node["reactionGroups"] or ()
    return any(group["content"] == "THUMBS_UP" and group["viewerHasReacted"] for group in groups)


def _as_submitted(nodes: list[Node]) -> list[Node]:
    """A dismissed rejection is still a rejection: the rules say whose dismissal lifts it."""
    was = "CHANGES_REQUESTED"
    ids = {n["review"]["id"] for n in nodes if n.get("previousReviewState") == was and n["review"]}
    return [node | {"state": was} if node["id"] in ids else node for node in nodes]


def _in_context(item: Node, nodes: list[Node]) -> list[Node]:
    """With what only the item knows of them."""
    known: dict[str, Node] = {id: {"reply": True} for id in replies_in(item)}
    if item["__typename"] == "Issue":
        closings = [node for node in nodes if node["__typename"] == "ClosedEvent"]
        known |= {node["id"]: {"said": _mentions(node["closer"], item)} for node in closings}
        for node in closings[-1:]:
            known[node["id"]]["original"] = original_of(item)
    return [node | known[node["id"]] if node["id"] in known else node for node in nodes]


def _mentions(closer: Node | None, issue: Node) -> str:
    """Another repository's text may be private."""
    if not closer or not (text := closer.get("body") or closer.get("message")):
        return ""
    if not issue["url"].endswith(
        f"/{closer['repository']['nameWithOwner']}/issues/{issue['number']}"
    ):
        return ""
    parts = re.split(rf"((?:#|/issues/){issue['number']}\b)", text, maxsplit=MOST_MENTIONS)
    pairs = zip(parts[::2], parts[1::2], strict=False)
    return "\n".join(lead[-LEAD:] + mention for lead, mention in pairs)


def _by_others(nodes: list[Node], app: AppIdentity) -> Iterator[Fields]:
    last_label_event: dict[str, Node] = {}
    for node in nodes:
        kind = node["__typename"]
        origin = {
            "id": node["id"],
            "at": time_of(node),
            "account": account(actor_node(node)),
            "url": node.get("url"),
        }
        if kind in LABEL_EVENTS:
            name = node["label"]["name"]
            undoes = _undoes(node, last_label_event.get(name), app)
            last_label_event[name] = node
            if not app.is_app(node["actor"]):
                yield origin | {"kind": LABEL_EVENTS[kind], "name": name, "undoes": undoes}
        elif kind == "IssueComment" and _is_apps_comment(node, app):
            yield from _relayed(node, app)
        # The App closes a twin of one of its own issues outside the fold, so the fold must hear.
        elif not app.is_app(actor_node(node)) or node.get("stateReason") == "DUPLICATE":
            yield from (origin | fields for fields in _READERS[kind](node, app))


def _is_apps_comment(node: Node, app: AppIdentity) -> bool:
    marked = app.may_be_app(node["author"]) and read_marker(node["body"]) is not None
    return marked or app.is_app(node["author"])


def _undoes(node: Node, previous: Node | None, app: AppIdentity) -> bool:
    if previous is None or not app.is_app(previous["actor"]):
        return False
    reverses = previous["__typename"] != node["__typename"]
    return reverses and time_of(node) - time_of(previous) <= UNDO_WINDOW


def _relayed(node: Node, app: AppIdentity) -> Iterator[Fields]:
    if json := app.marker_in(node, "relay"):
        try:
            relay = Relay.model_validate_json(json)
        except ValidationError:
            return
        origin = {"id": node["id"], "at": instant(node["createdAt"]), "url": node["url"]}
        yield origin | {"kind": "relay", "topic": relay.topic, "data": relay.data}


def _said(node: Node, app: AppIdentity) -> str | None:
    """A reply that someone has edited was still posted."""
    if node["__typename"] != "IssueComment" or not app.is_app(node["author"]):
        return None
    marker = read_marker(node["body"])
    try:
        return (
            Said.model_validate_json(marker.json).id if marker and marker.kind == "said" else None
        )
    except ValidationError:
        return None


def _comment(node: Node, _: AppIdentity) -> list[Fields]:
    edited_at = node["lastEditedAt"]
    # A review can be edited as a draft, before anyone could have read it.
    edited = edited_at is not None and instant(edited_at) >= time_of(node)
    edit = {"edited": edited, "edited_at": edited_at if edited else None}
    return [{"kind": "commented", "body": node["body"]} | edit]


def _review(node: Node, app: AppIdentity) -> list[Fields]:
    if node["state"] == "PENDING":
        return []
    review = {
        "commit": _oid(node["commit"]),
        "comments": (node["comments"] or {}).get("totalCount", 0),
    }
    if node["state"] == "COMMENTED":
        review |= {"kind": "remarked", "reply": "reply" in node}
    else:
        review |= {"kind": "review", "state": node["state"].lower()}
    return [review, *(_comment(node, app) if node["body"] else [])]


def _request(kind: str, node: Node) -> list[Fields]:
    who = node["requestedReviewer"]
    return [{"kind": kind, "reviewer": reviewer_of(who), "team": is_team(who)}]


def _closed(node: Node, _: AppIdentity) -> list[Fields]:
    closer = node["closer"] or {}
    pull = ref_of(closer) if "number" in closer else None
    how = {"kind": "closed", "planned": was_planned(node), "closer": pull, "commit": _oid(closer)}
    return [how | {"said": node.get("said", ""), "original": node.get("original")}]


def _deleted(node: Node, app: AppIdentity) -> list[Fields]:
    return [{"kind": "comment-deleted"}] if app.is_app(node["deletedCommentAuthor"]) else []


def _oid(commit: Node | None) -> str | None:
    return commit.get("oid") if commit else None


_READERS: dict[str, Callable[[Node, AppIdentity], list[Fields]]] = {
    "IssueComment": _comment,
    "PullRequestReview": _review,
    "ClosedEvent": _closed,
    "CommentDeletedEvent": _deleted,
    "ProjectV2ItemStatusChangedEvent": read_move,
    "ReopenedEvent": lambda node, _: [{"kind": "reopened"}],
    "MergedEvent": lambda node, _: [{"kind": "merged"}],
    "AssignedEvent": lambda node, _: [{"kind": "assigned", "assignee": account(node["assignee"])}],
    "UnassignedEvent": lambda node, _: [
        {"kind": "unassigned", "assignee": account(node["assignee"])}
    ],
    "ReviewRequestedEvent": lambda node, _: _request("review-requested", node),
    "ReviewRequestRemovedEvent": lambda node, _: _request("review-unrequested", node),
    "ReadyForReviewEvent": lambda node, _: [{"kind": "ready"}],
    "ConvertToDraftEvent": lambda node, _: [{"kind": "drafted"}],
    "AddedToMergeQueueEvent": lambda node, _: [{"kind": "enqueued"}],
    "RemovedFromMergeQueueEvent": lambda node, _: [
        {"kind": "dequeued", "reason": (node["reason"] or "").lower()}
    ],
    "ReviewDismissedEvent": lambda node, _: [
        {"kind": "dismissed", "review": (node["review"] or {}).get("id")}
    ],
    "HeadRefForcePushedEvent": lambda node, _: [
        {
            "kind": "force-push",
            "before": _oid(node["beforeCommit"]),
            "after": _oid(node["afterCommit"]),
        }
    ],
    "BaseRefChangedEvent": lambda node, _: [
        {"kind": "base-change", "before": node["previousRefName"], "after": node["currentRefName"]}
    ],
    "AutomaticBaseChangeSucceededEvent": lambda node, _: [
        {"kind": "base-change", "before": node["oldBase"], "after": node["newBase"]}
    ],
}
