"""The REST requests about issues that several writers share."""

from collections.abc import AsyncIterator
from datetime import datetime, timedelta

from bot.github.http.gateway import Gateway
from bot.github.http.pacing import Priority
from bot.github.nodes import AppIdentity, Node
from contracts.core.refs import ItemRef

OVERLAP = timedelta(minutes=1)
"""A read of changes starts this long before the last one did, since lists lag."""
AS_DUPLICATE = {"state": "closed", "state_reason": "duplicate"}


async def post_comment(
    gateway: Gateway, ref: ItemRef, body: str, priority: Priority = Priority.COMMAND
) -> Node:
    made: Node = await gateway.write(
        "POST",
        "/repos/{owner}/{repo}/issues/{issue_number}/comments",
        {"body": body},
        priority=priority,
        creates=True,
        repo=ref.repo,
        issue_number=ref.number,
    )
    return made


async def open_issue(
    gateway: Gateway, repo: str, title: str, body: str, labels: list[str], priority: Priority
) -> Node:
    route, wanted = "/repos/{owner}/{repo}/issues", {"title": title, "body": body, "labels": labels}
    made: Node = await gateway.write(
        "POST", route, wanted, priority=priority, creates=True, repo=repo
    )
    return made


async def edit_issue(gateway: Gateway, ref: ItemRef, change: Node, priority: Priority) -> Node:
    route = "/repos/{owner}/{repo}/issues/{issue_number}"
    edited: Node = await gateway.write(
        "PATCH", route, change, priority=priority, repo=ref.repo, issue_number=ref.number
    )
    return edited


def opened_by(
    gateway: Gateway, app: AppIdentity, repo: str, listed_at: datetime | None
) -> AsyncIterator[Node]:
    """The App's issues, oldest first: all, or those changed since they were last listed."""
    return gateway.pages(
        "/repos/{owner}/{repo}/issues",
        repo=repo,
        creator=app.login,
        state="all",
        sort="created",
        direction="asc",
        since=listed_at and listed_at - OVERLAP,
    )
