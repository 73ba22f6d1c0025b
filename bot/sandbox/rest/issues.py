"""Issues. These routes serve pull requests too, as GitHub's do."""

from datetime import datetime
from typing import Literal

from bot.sandbox import listing, shapes
from bot.sandbox.actions import issues, items, labels, pulls
from bot.sandbox.clock import stamp
from bot.sandbox.errors import Json, found
from bot.sandbox.model import Account, Issue, Item, PullRequest
from bot.sandbox.rest import timeline
from bot.sandbox.rest.labels import given_labels
from bot.sandbox.routing import Call, Routes

State = Literal["open", "closed"]

routes = Routes()


@routes.on("POST /repos/{owner}/{repo}/issues", 201)
def create_issue(
    call: Call,
    title: str,
    body: str | None = None,
    assignees: list[str] | None = None,
    type: str | None = None,
) -> Json:
    """Labels, assignees and the type are dropped without a word if the author may not set them."""
    caller, repo = call.caller, call.repo
    may_triage = caller.may_write(repo, "issues", "triage")
    kind = issues.type_named(caller, repo, type) if type and may_triage else None
    chosen = given_labels(call) if may_triage else []
    issue = issues.create(caller, repo, title, body or "")
    if may_triage:
        labels.add(caller, issue, chosen)
        items.assign(caller, issue, _accounts(call, assignees or []))
        issues.set_type(caller, issue, kind)
    return shapes.issue(issue)


@routes.on("GET /repos/{owner}/{repo}/issues", scope="issues")
def list_issues(
    call: Call,
    state: State | Literal["all"] = "open",
    labels: str = "",
    creator: str | None = None,
    assignee: str | None = None,
    since: datetime | None = None,
    sort: Literal["created", "updated", "comments"] = "created",
    direction: Literal["asc", "desc"] = "desc",
) -> list[Json]:
    names = {name.strip().lower() for name in labels.split(",") if name.strip()}
    start = stamp(since) if since else ""
    chosen = [
        item
        for item in call.world.listed(list(call.repo.items.values()))
        if is_in_state(item, state)
        and item.updated_at >= start
        and (not names or names <= listing.label_names(call.world, item))
        and listing.is_by(item, creator)
        and listing.is_assigned(item, assignee)
    ]
    chosen.sort(key=listing.ORDERS[sort], reverse=direction == "desc")
    return call.page(chosen, shapes.issue)


@routes.on("GET /repos/{owner}/{repo}/issues/{issue_number}")
def get_issue(call: Call) -> Json:
    app = call.world.app_of(call.item.author)
    return shapes.issue(call.item) | {"performed_via_github_app": app and shapes.app(app)}


@routes.on("PATCH /repos/{owner}/{repo}/issues/{issue_number}")
def update_issue(
    call: Call,
    title: str | None = None,
    body: str | None = None,
    state: State | None = None,
    state_reason: Literal["completed", "not_planned", "duplicate", "reopened"] | None = None,
    duplicate_issue_id: int | None = None,
    assignees: list[str] | None = None,
    type: str | None = None,
) -> Json:
    caller, item = call.caller, call.item
    items.edit(caller, item, title, (body or "") if "body" in call.given else None)
    if "labels" in call.given:
        labels.replace(caller, item, given_labels(call))
    if assignees is not None:
        items.replace_assignees(caller, item, _accounts(call, assignees))
    if "type" in call.given:
        kind = issues.type_named(caller, call.repo, type) if type else None
        issues.set_type(caller, call.issue, kind)
    if state_reason == "duplicate" and duplicate_issue_id is not None:
        items.close_as_duplicate(caller, call.issue, _issue_by_id(call, duplicate_issue_id))
    set_state(call, state, state_reason and state_reason.upper())
    return shapes.issue(item)


@routes.on("PUT /repos/{owner}/{repo}/issues/{issue_number}/lock", 204)
@routes.on("DELETE /repos/{owner}/{repo}/issues/{issue_number}/lock", 204)
def set_lock(call: Call) -> None:
    items.set_locked(call.caller, call.item, call.method == "PUT")


@routes.on("POST /repos/{owner}/{repo}/issues/{issue_number}/assignees", 201)
@routes.on("DELETE /repos/{owner}/{repo}/issues/{issue_number}/assignees")
def change_assignees(call: Call, assignees: list[str]) -> Json:
    change = items.assign if call.method == "POST" else items.unassign
    change(call.caller, call.item, _accounts(call, assignees))
    return shapes.issue(call.item)


@routes.on("GET /repos/{owner}/{repo}/issues/{issue_number}/timeline")
def list_timeline(call: Call) -> list[Json]:
    return call.page(call.world.listed(call.item.timeline), timeline.shape)


@routes.on("GET /repos/{owner}/{repo}/issues/{issue_number}/dependencies/blocked_by")
def list_blockers(call: Call) -> list[Json]:
    visible = [each for each in call.issue.blocked_by if call.caller.sees(each.repo)]
    return call.page(visible, shapes.issue)


@routes.on("POST /repos/{owner}/{repo}/issues/{issue_number}/dependencies/blocked_by", 201)
@routes.on("DELETE /repos/{owner}/{repo}/issues/{issue_number}/dependencies/blocked_by/{issue_id}")
def change_blocker(call: Call, issue_id: int) -> Json:
    change = issues.block if call.method == "POST" else issues.unblock
    change(call.caller, call.issue, _issue_by_id(call, issue_id))
    return shapes.issue(call.issue)


@routes.on("GET /repos/{owner}/{repo}/issues/{issue_number}/sub_issues")
def list_sub_issues(call: Call) -> list[Json]:
    visible = [each for each in call.issue.sub_issues if call.caller.sees(each.repo)]
    return call.page(visible, shapes.issue)


@routes.on("POST /repos/{owner}/{repo}/issues/{issue_number}/sub_issues", 201)
def add_sub_issue(call: Call, sub_issue_id: int, replace_parent: bool = False) -> Json:
    issues.add_sub_issue(call.caller, call.issue, _issue_by_id(call, sub_issue_id), replace_parent)
    return shapes.issue(call.issue)


@routes.on("DELETE /repos/{owner}/{repo}/issues/{issue_number}/sub_issue")
def remove_sub_issue(call: Call, sub_issue_id: int) -> Json:
    issues.remove_sub_issue(call.caller, call.issue, _issue_by_id(call, sub_issue_id))
    return shapes.issue(call.issue)


def is_in_state(item: Item, state: str) -> bool:
    return state in ("all", "closed" if item.closed else "open")


def set_state(call: Call, state: State | None, reason: str | None = None) -> None:
    if state == "closed":
        items.close(call.caller, call.item, reason)
    elif state == "open" and isinstance(call.item, PullRequest):
        pulls.reopen(call.caller, call.item)
    elif state == "open":
        items.reopen(call.caller, call.item)


def _issue_by_id(call: Call, number: int) -> Issue:
    issue = call.world.by_id(Issue, number)
    return found(issue if issue and call.caller.sees(issue.repo) else None)


def _accounts(call: Call, logins: list[str]) -> list[Account]:
    return [account for login in logins if (account := call.world.accounts.get(login.lower()))]
