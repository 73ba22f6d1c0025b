"""Mutations. Those in one request run in order, and each succeeds or fails by itself."""

from collections.abc import Callable

from bot.sandbox.access import Caller
from bot.sandbox.actions import (
    auto_merge,
    comments,
    issues,
    items,
    labels,
    merge_queue,
    merges,
    projects,
    pulls,
)
from bot.sandbox.board import ProjectV2, ProjectV2Field, ProjectV2Item
from bot.sandbox.errors import Json, Refusal
from bot.sandbox.graph.fields import resolves
from bot.sandbox.graph.paging import cursor
from bot.sandbox.graph.roots import lookup
from bot.sandbox.model import (
    Issue,
    IssueComment,
    Item,
    Label,
    PullRequest,
    Repository,
    Writing,
)

Mutation = Callable[[Caller, Json], Json]


def mutation(name: str) -> Callable[[Mutation], Mutation]:
    def register(change: Mutation) -> Mutation:
        @resolves("Mutation", name)
        def resolve(caller: Caller, _: Json, input: Json) -> Json:
            return change(caller, input) | {"clientMutationId": input.get("clientMutationId")}

        return change

    return register


@mutation("addComment")
def add_comment(caller: Caller, given: Json) -> Json:
    item = lookup(caller, given["subjectId"], Item)
    comment = comments.create(caller, item, given["body"])
    return {"commentEdge": {"node": comment, "cursor": cursor((comment.id,))}, "subject": item}


@mutation("updateIssueComment")
def update_comment(caller: Caller, given: Json) -> Json:
    comments.edit(caller, comment := lookup(caller, given["id"], IssueComment), given["body"])
    return {"issueComment": comment}


@mutation("deleteIssueComment")
def delete_comment(caller: Caller, given: Json) -> Json:
    comments.delete(caller, lookup(caller, given["id"], IssueComment))
    return {}


@mutation("addReaction")
def add_reaction(caller: Caller, given: Json) -> Json:
    subject = lookup(caller, given["subjectId"], Writing)
    return {"reaction": comments.react(caller, subject, given["content"]), "subject": subject}


@mutation("addLabelsToLabelable")
def add_labels(caller: Caller, given: Json) -> Json:
    labels.add(
        caller, item := lookup(caller, given["labelableId"], Item), given_labels(caller, given)
    )
    return {"labelable": item}


@mutation("removeLabelsFromLabelable")
def remove_labels(caller: Caller, given: Json) -> Json:
    item = lookup(caller, given["labelableId"], Item)
    labels.remove(caller, item, given_labels(caller, given))
    return {"labelable": item}


@mutation("closeIssue")
def close_issue(caller: Caller, given: Json) -> Json:
    issue = lookup(caller, given["issueId"], Issue)
    if original := given.get("duplicateIssueId"):
        items.close_as_duplicate(caller, issue, lookup(caller, original, Issue))
    items.close(caller, issue, given.get("stateReason"))
    return {"issue": issue}


@mutation("reopenIssue")
def reopen_issue(caller: Caller, given: Json) -> Json:
    items.reopen(caller, issue := lookup(caller, given["issueId"], Issue))
    return {"issue": issue}


@mutation("deleteIssue")
def delete_issue(caller: Caller, given: Json) -> Json:
    issues.delete(caller, issue := lookup(caller, given["issueId"], Issue))
    return {"repository": issue.repo}


@mutation("transferIssue")
def transfer_issue(caller: Caller, given: Json) -> Json:
    issue = lookup(caller, given["issueId"], Issue)
    issues.transfer(caller, issue, lookup(caller, given["repositoryId"], Repository))
    return {"issue": issue}


@mutation("closePullRequest")
def close_pull(caller: Caller, given: Json) -> Json:
    items.close(caller, pull := given_pull(caller, given))
    return {"pullRequest": pull}


@mutation("reopenPullRequest")
def reopen_pull(caller: Caller, given: Json) -> Json:
    pulls.reopen(caller, pull := given_pull(caller, given))
    return {"pullRequest": pull}


@mutation("markPullRequestReadyForReview")
def mark_ready(caller: Caller, given: Json) -> Json:
    pulls.set_draft(caller, pull := given_pull(caller, given), False)
    return {"pullRequest": pull}


@mutation("convertPullRequestToDraft")
def convert_to_draft(caller: Caller, given: Json) -> Json:
    pulls.set_draft(caller, pull := given_pull(caller, given), True)
    return {"pullRequest": pull}


@mutation("mergePullRequest")
def merge(caller: Caller, given: Json) -> Json:
    pull, method = given_pull(caller, given), given.get("mergeMethod") or "MERGE"
    merges.merge(caller, pull, method.lower(), given.get("expectedHeadOid"))
    return {"pullRequest": pull}


@mutation("enablePullRequestAutoMerge")
def enable_auto_merge(caller: Caller, given: Json) -> Json:
    pull, method = given_pull(caller, given), given.get("mergeMethod") or "MERGE"
    auto_merge.enable(caller, pull, method, given.get("expectedHeadOid"))
    return {"pullRequest": pull}


@mutation("disablePullRequestAutoMerge")
def disable_auto_merge(caller: Caller, given: Json) -> Json:
    auto_merge.disable(caller, pull := given_pull(caller, given))
    return {"pullRequest": pull}


@mutation("enqueuePullRequest")
def enqueue(caller: Caller, given: Json) -> Json:
    entry = merge_queue.enqueue(caller, given_pull(caller, given), given.get("expectedHeadOid"))
    return {"mergeQueueEntry": entry}


@mutation("dequeuePullRequest")
def dequeue(caller: Caller, given: Json) -> Json:
    return {
        "mergeQueueEntry": merge_queue.dequeue(caller, lookup(caller, given["id"], PullRequest))
    }


@mutation("addProjectV2ItemById")
def add_project_item(caller: Caller, given: Json) -> Json:
    project = lookup(caller, given["projectId"], ProjectV2)
    return {"item": projects.add_item(caller, project, lookup(caller, given["contentId"], Item))}


@mutation("updateProjectV2ItemFieldValue")
@mutation("clearProjectV2ItemFieldValue")
def set_field_value(caller: Caller, given: Json) -> Json:
    item, field = _project_item(caller, given), lookup(caller, given["fieldId"], ProjectV2Field)
    projects.set_value(caller, item, field, given.get("value"))
    return {"projectV2Item": item}


@mutation("archiveProjectV2Item")
def archive_project_item(caller: Caller, given: Json) -> Json:
    projects.set_archived(caller, item := _project_item(caller, given), True)
    return {"item": item}


@mutation("unarchiveProjectV2Item")
def unarchive_project_item(caller: Caller, given: Json) -> Json:
    projects.set_archived(caller, item := _project_item(caller, given), False)
    return {"item": item}


@mutation("deleteProjectV2Item")
def delete_project_item(caller: Caller, given: Json) -> Json:
    item = _project_item(caller, given)
    caller.must_use_projects(item.project.owner, "write")
    projects.discard(caller, item)
    return {"deletedItemId": item.node_id}


@mutation("createProjectV2Field")
def create_field(caller: Caller, given: Json) -> Json:
    project, options = (
        lookup(caller, given["projectId"], ProjectV2),
        given.get("singleSelectOptions"),
    )
    field = projects.create_field(caller, project, given["name"], given["dataType"], options)
    return {"projectV2Field": field}


@mutation("updateProjectV2Field")
def update_field(caller: Caller, given: Json) -> Json:
    field = lookup(caller, given["fieldId"], ProjectV2Field)
    projects.update_field(caller, field, given.get("name"), given.get("singleSelectOptions"))
    return {"projectV2Field": field}


def given_labels(caller: Caller, given: Json) -> list[Label]:
    return [lookup(caller, each, Label) for each in given.get("labelIds") or []]


def given_pull(caller: Caller, given: Json) -> PullRequest:
    return lookup(caller, given["pullRequestId"], PullRequest)


def _project_item(caller: Caller, given: Json) -> ProjectV2Item:
    item = lookup(caller, given["itemId"], ProjectV2Item)
    if item.project is not lookup(caller, given["projectId"], ProjectV2):
        raise Refusal(422, "The item does not exist in the project")
    return item
