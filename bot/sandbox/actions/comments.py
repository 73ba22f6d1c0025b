"""Comments and reactions."""

from bot.sandbox import shapes
from bot.sandbox.access import Caller
from bot.sandbox.actions import timeline
from bot.sandbox.errors import Invalid, Json, Refusal
from bot.sandbox.events import emit
from bot.sandbox.model import IssueComment, Item, Reaction, Writing

LONGEST_BODY = 65_536
MOST_PER_ITEM = 2_500


def check_length(resource: str, body: str) -> None:
    if len(body) > LONGEST_BODY:
        raise Invalid(resource, "body", f"Body is too long (maximum is {LONGEST_BODY} characters)")


def create(caller: Caller, item: Item, body: str) -> IssueComment:
    caller.must_write(item.repo, item.scope, "read")
    _must_be_unlocked(caller, item)
    if len(item.comments) >= MOST_PER_ITEM:
        raise Refusal(403, "Commenting is disabled on issues with more than 2500 comments")
    _validate(body)
    caller.creates_content()
    comment = IssueComment(repo=item.repo, item=item, author=caller.account, body=body)
    item.comments.append(caller.world.add(comment))
    item.timeline.append(comment)
    item.updated_at = comment.created_at
    _announce(caller, comment, "created")
    return comment


def edit(caller: Caller, comment: IssueComment, body: str) -> None:
    _must_moderate(caller, comment)
    _must_be_unlocked(caller, comment.item)
    _validate(body)
    if body != comment.body:
        changes = {"body": {"from": comment.body}}
        rewrite(caller, comment, body)
        _announce(caller, comment, "edited", changes=changes)


def rewrite(caller: Caller, writing: Writing, body: str) -> None:
    writing.body, writing.editor = body, caller.account
    writing.updated_at = writing.last_edited_at = caller.now
    writing.edits.append((caller.now, caller.account))


def delete(caller: Caller, comment: IssueComment) -> None:
    _must_moderate(caller, comment)
    item = comment.item
    item.comments.remove(comment)
    item.timeline.remove(comment)
    del caller.world.nodes[comment.node_id]
    timeline.note(caller, item, "CommentDeletedEvent", deleted_comment_author=comment.author)
    _announce(caller, comment, "deleted")


def react(caller: Caller, subject: Writing, content: str) -> Reaction:
    """Reacting twice gives the first reaction back. GitHub has no webhook for either."""
    item = getattr(subject, "item", None) or getattr(subject, "pull_request", subject)
    assert isinstance(item, Item)
    caller.must_write(item.repo, item.scope, "read")
    _must_be_unlocked(caller, item)
    for reaction in subject.reactions:
        if reaction.user is caller.account and reaction.content == content:
            return reaction
    subject.reactions.append(caller.world.add(Reaction(user=caller.account, content=content)))
    return subject.reactions[-1]


def _validate(body: str) -> None:
    if not body.strip():
        raise Invalid("IssueComment", "body", "Body cannot be blank")
    check_length("IssueComment", body)


def _must_moderate(caller: Caller, comment: IssueComment) -> None:
    role = "read" if comment.author is caller.account else "write"
    caller.must_write(comment.repo, comment.item.scope, role)


def _must_be_unlocked(caller: Caller, item: Item) -> None:
    is_collaborator = caller.account.kind == "User" and caller.may_write(item.repo, item.scope)
    if item.locked and not is_collaborator:
        raise Refusal(403, "Unable to create comment because issue is locked.")


def _announce(caller: Caller, comment: IssueComment, action: str, **details: Json) -> None:
    def payload() -> Json:
        return {"issue": shapes.issue(comment.item), "comment": shapes.comment(comment), **details}

    emit(caller, f"issue_comment.{action}", comment.repo, payload)
