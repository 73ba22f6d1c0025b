"""Issues, pull requests, and what is written on them."""

from bot.sandbox import git, shapes
from bot.sandbox.access import Caller, has_role
from bot.sandbox.errors import Json
from bot.sandbox.graph.fields import Revision, derive, resolves
from bot.sandbox.graph.hiding import linked
from bot.sandbox.graph.paging import Ordered
from bot.sandbox.graph.repos import moment, ordered_labels
from bot.sandbox.model import (
    Account,
    Event,
    Issue,
    IssueComment,
    Item,
    Node,
    PullRequest,
    PullRequestReview,
    Team,
    Writing,
)

ITEMS = "Issue PullRequest"
WRITINGS = "Issue PullRequest IssueComment PullRequestReview"

derive(WRITINGS, authorAssociation=lambda it: shapes.association(it.author, it.repo))
derive(
    "PullRequestReview", authorCanPushToRepository=lambda it: has_role(it.author, it.repo, "write")
)
derive(
    "IssueComment",
    issue=lambda comment: comment.item,
    includesCreatedEdit=lambda comment: comment.last_edited_at is not None,
    pullRequest=lambda comment: comment.item if isinstance(comment.item, PullRequest) else None,
)
derive(
    "PullRequest",
    headRefOid=lambda pull: pull.head.sha,
    baseRefOid=lambda pull: pull.base.sha,
    headRepositoryOwner=lambda pull: pull.head_repository.owner,
    isCrossRepository=lambda pull: pull.head_repository is not pull.repo,
    changedFiles=lambda pull: len(git.proposed(pull.base, pull.head)),
    files=lambda pull: git.proposed(pull.base, pull.head),
    additions=lambda pull: sum(each.additions for each in git.proposed(pull.base, pull.head)),
    deletions=lambda pull: sum(each.deletions for each in git.proposed(pull.base, pull.head)),
    reviewRequests=lambda pull: [{"requestedReviewer": each} for each in pull.requested],
)
derive(
    "PullRequestChangedFile",
    changeType=lambda change: "DELETED" if change.status == "removed" else change.status.upper(),
)


@resolves(WRITINGS, "viewerDidAuthor")
def viewer_did_author(caller: Caller, writing: Writing) -> bool:
    return writing.author is caller.account


@resolves(WRITINGS, "reactionGroups")
def reaction_groups(caller: Caller, writing: Writing) -> list[Json]:
    groups = {
        content: [each.user for each in writing.reactions if each.content == content]
        for content in shapes.REACTIONS
    }
    return [
        {"content": content, "users": users, "viewerHasReacted": caller.account in users}
        for content, users in groups.items()
    ]


@resolves(ITEMS, "labels")
def labels(_: Caller, item: Item, order_by: Json | None = None) -> Ordered:
    return ordered_labels(list(item.labels), order_by)


@resolves("Issue", "userContentEdits")
def user_content_edits(_: Caller, issue: Issue) -> list[Json]:
    """Newest first. Once there is an edit, the creation is listed as the oldest."""
    made = [(issue.created_at, issue.author), *issue.edits] if issue.edits else []
    edits = [
        {"id": f"UCE_{issue.id}_{number}", "editedAt": at, "editor": editor}
        for number, (at, editor) in enumerate(made)
    ]
    return edits[::-1]


@resolves(ITEMS, "comments")
def comments(caller: Caller, item: Item) -> list[IssueComment]:
    return caller.world.listed(item.comments)


@resolves(ITEMS, "timelineItems")
def timeline_items(
    caller: Caller, item: Item, since: str | None = None, item_types: list[str] | None = None
) -> list[Node]:
    start, kinds = moment(since), {kind.replace("_", "") for kind in item_types or []}
    return [
        entry
        for entry in caller.world.listed(item.timeline)
        if entry.created_at >= start and (not kinds or entry.typename.upper() in kinds)
    ]


@resolves("ReviewRequest ReviewRequestedEvent ReviewRequestRemovedEvent", "requestedReviewer")
def requested_reviewer(caller: Caller, request: Json | Event) -> Account | Team:
    asked: Account | Team = (
        request.details["requested_reviewer"]
        if isinstance(request, Event)
        else request["requestedReviewer"]
    )
    if isinstance(asked, Team) and not caller.sees_teams(asked.organization):
        raise caller.forbidden()
    return asked


@resolves("Issue", "duplicateOf")
def duplicate_of(caller: Caller, issue: Issue) -> Issue | None:
    return next(iter(linked(caller, [issue.duplicate_of] if issue.duplicate_of else [])), None)


@resolves("Issue", "blockedBy")
def blocked_by(caller: Caller, issue: Issue) -> list[Issue]:
    return linked(caller, issue.blocked_by)


@resolves("Issue", "blocking")
def blocking(caller: Caller, issue: Issue) -> list[Issue]:
    return linked(caller, issue.blocking)


@resolves("Issue", "parent")
def parent(caller: Caller, issue: Issue) -> Issue | None:
    return next(iter(linked(caller, [issue.parent] if issue.parent else [])), None)


@resolves("Issue", "subIssues")
def sub_issues(caller: Caller, issue: Issue) -> Ordered:
    return Ordered(linked(caller, issue.sub_issues), lambda it: (issue.sub_issues.index(it),))


@resolves("Issue", "subIssuesSummary")
def sub_issues_summary(_: Caller, issue: Issue) -> Json:
    total, done = len(issue.sub_issues), sum(each.closed for each in issue.sub_issues)
    return {"total": total, "completed": done, "percentCompleted": 100 * done // max(total, 1)}


@resolves("Issue", "closedByPullRequestsReferences")
def closers(caller: Caller, issue: Issue, include_closed_prs: bool = False) -> list[PullRequest]:
    visible = linked(caller, issue.closers)
    return [pull for pull in visible if include_closed_prs or pull.state != "CLOSED"]


@resolves("PullRequest", "closingIssuesReferences")
def closing_issues(caller: Caller, pull: PullRequest) -> list[Issue]:
    return linked(caller, pull.closes)


@resolves("PullRequest", "commits")
def commits(_: Caller, pull: PullRequest) -> list[Json]:
    revisions = [Revision(pull.repo, commit) for commit in git.between(pull.base, pull.head)]
    return [{"id": f"PURC_{pull.id}_{each.commit.sha}", "commit": each} for each in revisions]


@resolves("PullRequest", "reviews")
def reviews(
    _: Caller, pull: PullRequest, states: list[str] | None = None
) -> list[PullRequestReview]:
    return [review for review in pull.reviews if not states or review.state in states]
