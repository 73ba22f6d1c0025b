"""What only issues have: types, dependencies, sub-issues, deletion and transfer."""

from bot.sandbox import shapes
from bot.sandbox.access import Caller
from bot.sandbox.actions import items, projects, timeline
from bot.sandbox.errors import Invalid, Json, Refusal
from bot.sandbox.events import emit, emit_item
from bot.sandbox.model import Event, Issue, IssueType, Repository, Writing

MOST_SUB_ISSUES = 100


def create(caller: Caller, repo: Repository, title: str, body: str) -> Issue:
    caller.must_write(repo, "issues", "read")
    if not repo.has_issues_enabled:
        raise Refusal(410, "Issues has been disabled in this repository.")
    items.validate(title, body)
    caller.creates_content()
    number = items.next_number(repo)
    issue = Issue(repo=repo, number=number, author=caller.account, title=title, body=body)
    repo.items[number] = caller.world.add(issue)
    emit_item(caller, issue, "opened")
    return issue


def type_named(caller: Caller, repo: Repository, name: str) -> IssueType:
    kinds = caller.world.issue_types if repo.owner.kind == "Organization" else []
    for kind in kinds:
        if kind.name.lower() == name.lower():
            return kind
    raise Invalid("Issue", "type", f"{name} is not an issue type", "invalid")


def set_type(caller: Caller, issue: Issue, kind: IssueType | None) -> None:
    caller.must_write(issue.repo, "issues", "triage")
    subject = kind or issue.issue_type
    if subject and kind is not issue.issue_type:
        issue.issue_type, issue.updated_at = kind, caller.now
        emit_item(caller, issue, "typed" if kind else "untyped", type=shapes.issue_type(subject))


def block(caller: Caller, issue: Issue, blocker: Issue) -> None:
    caller.must_write(issue.repo, "issues", "triage")
    caller.creates_content()
    if blocker is issue or blocker in issue.blocked_by or blocker in issue.blocking:
        raise Invalid("Issue", "issue_id", "The dependency exists already or would be circular")
    issue.blocked_by.append(blocker)
    blocker.blocking.append(issue)
    _announce_dependency(caller, issue, blocker, "added")


def unblock(caller: Caller, issue: Issue, blocker: Issue) -> None:
    caller.must_write(issue.repo, "issues", "triage")
    caller.creates_content()
    if blocker not in issue.blocked_by:
        raise Refusal(404, "Not Found")
    issue.blocked_by.remove(blocker)
    blocker.blocking.remove(issue)
    _announce_dependency(caller, issue, blocker, "removed")


def add_sub_issue(
    caller: Caller, parent: Issue, child: Issue, replace_parent: bool = False
) -> None:
    caller.must_write(parent.repo, "issues", "triage")
    caller.creates_content()
    ancestor: Issue | None = parent
    while ancestor and ancestor is not child:
        ancestor = ancestor.parent
    if ancestor or child.parent is parent or (child.parent and not replace_parent):
        raise Invalid("Issue", "sub_issue_id", "It has a parent already, or would be its own")
    if len(parent.sub_issues) >= MOST_SUB_ISSUES:
        reason = f"Parent cannot have more than {MOST_SUB_ISSUES} sub-issues"
        raise Invalid("Issue", "sub_issue_id", reason)
    if child.parent:
        remove_sub_issue(caller, child.parent, child)
    child.parent = parent
    parent.sub_issues.append(child)
    _announce_sub_issue(caller, parent, child, "added")


def remove_sub_issue(caller: Caller, parent: Issue, child: Issue) -> None:
    caller.must_write(parent.repo, "issues", "triage")
    caller.creates_content()
    if child.parent is not parent:
        raise Refusal(404, "Not Found")
    child.parent = None
    parent.sub_issues.remove(child)
    _announce_sub_issue(caller, parent, child, "removed")


def delete(caller: Caller, issue: Issue) -> None:
    caller.must_write(issue.repo, "administration", "admin")
    _depart(caller, issue, None)
    for entry in issue.timeline:
        del caller.world.nodes[entry.node_id]
    for blocker in issue.blocked_by:
        blocker.blocking.remove(issue)
    for waiter in issue.blocking:
        waiter.blocked_by.remove(issue)
    if issue.parent:
        issue.parent.sub_issues.remove(issue)
    for child in issue.sub_issues:
        child.parent = None
    for other in caller.world.nodes.values():
        if isinstance(other, Issue) and other.duplicate_of is issue:
            other.duplicate_of = None
    for pull in issue.closers:
        pull.closes.remove(issue)
    for card in list(issue.project_items):
        projects.discard(caller, card)
    emit_item(caller, issue, "deleted")


def transfer(caller: Caller, issue: Issue, target: Repository) -> None:
    """The issue gets a new id and number. Its comments and its past go with it."""
    source, before = issue.repo, shapes.issue(issue)
    for repo in (source, target):
        caller.must_write(repo, "issues")
    if target is source or target.owner is not source.owner:
        raise Refusal(422, "New repository must be another one with the same owner")
    if source.is_private and not target.is_private:
        raise Refusal(422, "Old issue cannot be transferred from private repository to public")
    _depart(caller, issue, issue)
    _arrive(caller, issue, target)
    timeline.record(caller, issue, "TransferredEvent", from_repository=source)
    moved = {"new_issue": shapes.issue(issue), "new_repository": shapes.repository(target)}
    emit(caller, "issues.transferred", source, lambda: {"issue": before, "changes": moved})
    origin = {"old_issue": before, "old_repository": shapes.repository(source)}
    emit_item(caller, issue, "opened", changes=origin)


def _depart(caller: Caller, issue: Issue, successor: Issue | None) -> None:
    issue.repo.departed[issue.number] = successor
    del issue.repo.items[issue.number], caller.world.nodes[issue.node_id]


def _arrive(caller: Caller, issue: Issue, target: Repository) -> None:
    created_at = issue.created_at
    issue.repo, issue.number = target, items.next_number(target)
    target.items[issue.number] = caller.world.add(issue)
    issue.created_at = created_at
    twins = [target.labels.get(label.name.lower()) for label in issue.labels]
    issue.labels = {twin: caller.now for twin in twins if twin}
    for entry in issue.timeline:
        if isinstance(entry, Event | Writing):
            entry.repo = target


def _announce_dependency(caller: Caller, issue: Issue, blocker: Issue, verb: str) -> None:
    timeline.record(caller, issue, f"BlockedBy{verb.title()}Event", blocking_issue=blocker)
    pair: Json = {
        "blocked_issue_id": issue.id,
        "blocked_issue": shapes.issue(issue),
        "blocking_issue_id": blocker.id,
        "blocking_issue": shapes.issue(blocker),
    }
    blocked = pair | {"blocking_issue_repo": shapes.repository(blocker.repo)}
    blocking = pair | {"blocked_issue_repo": shapes.repository(issue.repo)}
    emit(caller, f"issue_dependencies.blocked_by_{verb}", issue.repo, lambda: blocked)
    emit(caller, f"issue_dependencies.blocking_{verb}", blocker.repo, lambda: blocking)


def _announce_sub_issue(caller: Caller, parent: Issue, child: Issue, verb: str) -> None:
    pair: Json = {
        "parent_issue_id": parent.id,
        "parent_issue": shapes.issue(parent),
        "sub_issue_id": child.id,
        "sub_issue": shapes.issue(child),
    }
    to_parent = pair | {"sub_issue_repo": shapes.repository(child.repo)}
    to_child = pair | {"parent_issue_repo": shapes.repository(parent.repo)}
    emit(caller, f"sub_issues.sub_issue_{verb}", parent.repo, lambda: to_parent)
    emit(caller, f"sub_issues.parent_issue_{verb}", child.repo, lambda: to_child)
