"""Comments on issues and pull requests, and reactions."""

from datetime import datetime
from typing import Literal

from bot.sandbox import shapes
from bot.sandbox.actions import comments
from bot.sandbox.clock import stamp
from bot.sandbox.errors import Invalid, Json, found
from bot.sandbox.model import IssueComment, Writing
from bot.sandbox.routing import Call, Reply, Routes

routes = Routes()


@routes.on("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", 201)
def create_comment(call: Call, body: str) -> Json:
    return _shape(call, comments.create(call.caller, call.item, body))


@routes.on("GET /repos/{owner}/{repo}/issues/{issue_number}/comments")
def list_comments(call: Call, since: datetime | None = None) -> list[Json]:
    return _listed(call, call.item.comments, since)


@routes.on("GET /repos/{owner}/{repo}/issues/comments", scope="issues")
def list_repo_comments(
    call: Call,
    since: datetime | None = None,
    sort: Literal["created", "updated"] | None = None,
    direction: Literal["asc", "desc"] = "asc",
) -> list[Json]:
    """`direction` counts only with `sort`."""
    everything = [comment for item in call.repo.items.values() for comment in item.comments]
    everything.sort(
        key=lambda comment: (comment.updated_at if sort == "updated" else "", comment.id),
        reverse=bool(sort) and direction == "desc",
    )
    return _listed(call, everything, since)


@routes.on("GET /repos/{owner}/{repo}/issues/comments/{comment_id}")
def get_comment(call: Call) -> Json:
    return _shape(call, _comment(call))


@routes.on("PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}")
def edit_comment(call: Call, body: str) -> Json:
    comments.edit(call.caller, _comment(call), body)
    return get_comment(call)


@routes.on("DELETE /repos/{owner}/{repo}/issues/comments/{comment_id}", 204)
def delete_comment(call: Call) -> None:
    comments.delete(call.caller, _comment(call))


@routes.on("POST /repos/{owner}/{repo}/issues/{issue_number}/reactions")
@routes.on("POST /repos/{owner}/{repo}/issues/comments/{comment_id}/reactions")
def react(call: Call, content: str) -> Reply:
    name, subject = _reaction_named(content), _subject(call)
    earlier = list(subject.reactions)
    reaction = comments.react(call.caller, subject, name)
    return Reply(shapes.reaction(reaction), 200 if reaction in earlier else 201)


@routes.on("GET /repos/{owner}/{repo}/issues/{issue_number}/reactions")
@routes.on("GET /repos/{owner}/{repo}/issues/comments/{comment_id}/reactions")
def list_reactions(call: Call, content: str | None = None) -> list[Json]:
    name = content and _reaction_named(content)
    chosen = [each for each in _subject(call).reactions if name in (None, each.content)]
    return call.page(chosen, shapes.reaction)


@routes.on("DELETE /repos/{owner}/{repo}/issues/{issue_number}/reactions/{reaction_id}", 204)
def delete_reaction(call: Call, reaction_id: int) -> None:
    reactions = call.item.reactions
    reaction = found(next((each for each in reactions if each.id == reaction_id), None))
    if reaction.user is not call.caller.account:
        raise call.caller.forbidden()
    reactions.remove(reaction)


def _reaction_named(content: str) -> str:
    names = {rest: name for name, rest in shapes.REACTIONS.items()}
    if content not in names:
        raise Invalid("Reaction", "content", f"{content} is not a reaction", "invalid")
    return names[content]


def _subject(call: Call) -> Writing:
    return _comment(call) if "comment_id" in call.path else call.item


def _comment(call: Call) -> IssueComment:
    comment = call.world.by_id(IssueComment, int(call.path["comment_id"]))
    comment = found(comment if comment and comment.repo is call.repo else None)
    call.caller.must_read(call.repo, comment.item.scope)
    return comment


def _listed(call: Call, everything: list[IssueComment], since: datetime | None) -> list[Json]:
    start = stamp(since) if since else ""
    chosen = [comment for comment in call.world.listed(everything) if comment.updated_at >= start]
    return call.page(chosen, lambda comment: _shape(call, comment))


def _shape(call: Call, comment: IssueComment) -> Json:
    app = call.world.app_of(comment.author)
    given = [reaction.content for reaction in comment.reactions]
    counts = {rest: given.count(name) for name, rest in shapes.REACTIONS.items()}
    return shapes.comment(comment) | {
        "performed_via_github_app": app and shapes.app(app),
        "reactions": counts | {"total_count": len(given)},
    }
