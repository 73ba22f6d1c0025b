"""What issues and pull requests have in common: text, state, assignees and locks."""

import re

from bot.sandbox import git, shapes
from bot.sandbox.access import Caller
from bot.sandbox.actions import comments, projects, timeline
from bot.sandbox.errors import Invalid
from bot.sandbox.events import emit_item
from bot.sandbox.model import Account, Issue, Item, PullRequest, Repository
from bot.sandbox.world import World

LONGEST_TITLE = 256
MOST_ASSIGNEES = 10
CLOSING_KEYWORD = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+"
    r"(?:([\w.-]+/[\w.-]+)?#|https?://[^/\s]+/([\w.-]+/[\w.-]+)/issues/)(\d{1,9})\b",
    re.IGNORECASE,
)


def next_number(repo: Repository) -> int:
    return len(repo.items) + len(repo.departed) + 1


def validate(title: str, body: str = "") -> None:
    if not title.strip():
        raise Invalid("Issue", "title", "title can't be blank", "missing_field")
    if len(title) > LONGEST_TITLE:
        reason = f"title is too long (maximum is {LONGEST_TITLE} characters)"
        raise Invalid("Issue", "title", reason)
    comments.check_length("Issue", body)


def edit(caller: Caller, item: Item, title: str | None, body: str | None) -> None:
    """None leaves a text as it is. So, without a word, does a body that is too long."""
    caller.must_manage(item, "triage" if title is None and body is None else "write")
    changes = {}
    if title is not None and title != item.title:
        validate(title)
        changes["title"] = {"from": item.title}
        names = {"previous_title": item.title, "current_title": title}
        timeline.record(caller, item, "RenamedTitleEvent", **names)
        item.title = title
    if body is not None and body != item.body and len(body) <= comments.LONGEST_BODY:
        changes["body"] = {"from": item.body}
        comments.rewrite(caller, item, body)
        if isinstance(item, PullRequest):
            link_closed_issues(caller.world, item)
    if changes:
        emit_item(caller, item, "edited", changes=changes)


def close(caller: Caller, item: Item, reason: str | None = None) -> None:
    caller.must_manage(item)
    mark_closed(caller, item, reason)


def close_as_duplicate(caller: Caller, issue: Issue, original: Issue) -> None:
    caller.must_manage(issue)
    if original is issue:
        raise Invalid("Issue", "duplicate_issue_id", "An issue cannot be a duplicate of itself")
    issue.duplicate_of, issue.state_reason = original, "DUPLICATE"
    mark_closed(caller, issue, "DUPLICATE")


def mark_closed(
    caller: Caller,
    item: Item,
    reason: str | None = None,
    closer: PullRequest | git.Commit | None = None,
) -> None:
    if item.closed:
        return
    if isinstance(item, Issue):
        item.state_reason = reason = reason or "COMPLETED"
    elif isinstance(item, PullRequest):
        item.auto_merge_request = None
    item.closed_at = caller.now
    timeline.record(caller, item, "ClosedEvent", state_reason=reason, closer=closer)
    emit_item(caller, item, "closed")
    projects.mark_done(caller.world, item)


def reopen(caller: Caller, item: Item) -> None:
    caller.must_manage(item)
    if not item.closed:
        return
    item.closed_at = reason = None
    if isinstance(item, Issue):
        item.state_reason = reason = "REOPENED"
        item.duplicate_of = None
    timeline.record(caller, item, "ReopenedEvent", state_reason=reason)
    emit_item(caller, item, "reopened")


def set_locked(caller: Caller, item: Item, locked: bool) -> None:
    caller.must_write(item.repo, item.scope)
    if item.locked != locked:
        item.locked = locked
        timeline.record(caller, item, "LockedEvent" if locked else "UnlockedEvent")
        emit_item(caller, item, "locked" if locked else "unlocked")


def assign(caller: Caller, item: Item, accounts: list[Account]) -> None:
    """Those who cannot be assigned are dropped without a word."""
    caller.must_write(item.repo, item.scope, "triage")
    for account in accounts:
        has_room = len(item.assignees) < MOST_ASSIGNEES
        if has_room and account not in item.assignees and _is_assignable(account, item):
            item.assignees.append(account)
            timeline.record(caller, item, "AssignedEvent", assignee=account)
            emit_item(caller, item, "assigned", assignee=shapes.user(account))


def unassign(caller: Caller, item: Item, accounts: list[Account]) -> None:
    caller.must_write(item.repo, item.scope, "triage")
    for account in accounts:
        if account in item.assignees:
            item.assignees.remove(account)
            timeline.record(caller, item, "UnassignedEvent", assignee=account)
            emit_item(caller, item, "unassigned", assignee=shapes.user(account))


def replace_assignees(caller: Caller, item: Item, accounts: list[Account]) -> None:
    unassign(caller, item, [account for account in item.assignees if account not in accounts])
    assign(caller, item, accounts)


def closed_by_keywords(world: World, home: Repository, text: str) -> list[Issue]:
    issues = []
    for short_name, url_name, number in CLOSING_KEYWORD.findall(text):
        repo = world.names.get((short_name or url_name or home.name_with_owner).lower())
        issue = repo.items.get(int(number)) if repo else None
        if isinstance(issue, Issue) and issue not in issues:
            issues.append(issue)
    return issues


def link_closed_issues(world: World, pull: PullRequest) -> None:
    """Closing keywords count only in a pull request to the default branch."""
    for issue in pull.closes:
        issue.closers.remove(pull)
    counts = pull.base_ref_name == pull.repo.default_branch
    pull.closes = closed_by_keywords(world, pull.repo, pull.body) if counts else []
    for issue in pull.closes:
        issue.closers.append(pull)


def _is_assignable(account: Account, item: Item) -> bool:
    participants = [item.author, *(comment.author for comment in item.comments)]
    return account.kind == "User" and (account in [*item.repo.collaborators, *participants])
