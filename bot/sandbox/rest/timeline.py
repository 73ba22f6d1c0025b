"""Timeline entries as REST shows them."""

import re

from bot.sandbox import shapes
from bot.sandbox.errors import Json
from bot.sandbox.model import Account, Event, IssueComment, Node, PullRequestReview, Team

IRREGULAR_NAMES = {"PullRequestCommit": "committed", "RenamedTitleEvent": "renamed"}


def shape(entry: Node) -> Json:
    if isinstance(entry, IssueComment):
        return shapes.comment(entry) | {"event": "commented", "actor": shapes.user(entry.author)}
    if isinstance(entry, PullRequestReview):
        return shapes.review(entry) | {"event": "reviewed", "state": entry.state.lower()}
    assert isinstance(entry, Event)
    name = IRREGULAR_NAMES.get(entry.kind) or _snake_case(entry.kind.removesuffix("Event"))
    if name == "committed":
        commit = entry.details["commit"]
        return {"event": name, "sha": commit.sha, "message": commit.message}
    happened = {"event": name, "actor": shapes.user(entry.actor), "created_at": entry.created_at}
    return shapes.ids(entry) | happened | _details(entry.details)


def _details(details: Json) -> Json:
    shown: Json = {}
    if label := details.get("label"):
        shown["label"] = {"name": label.name, "color": label.color}
    if reason := details.get("state_reason"):
        shown["state_reason"] = reason.lower()
    if commit := details.get("commit") or details.get("after_commit"):
        shown["commit_id"] = commit.sha
    for key in ("assignee", "requested_reviewer"):
        if isinstance(details.get(key), Account):
            shown[key] = shapes.user(details[key])
    if isinstance(team := details.get("requested_reviewer"), Team):
        shown["requested_team"] = shapes.team(team)
    return shown


def _snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
