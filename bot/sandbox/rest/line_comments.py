"""Comments on a pull request's lines, and replies to them."""

from bot.sandbox import shapes
from bot.sandbox.actions import reviews
from bot.sandbox.actions.line_comments import Draft
from bot.sandbox.errors import Json, found
from bot.sandbox.model import PullRequestReviewComment
from bot.sandbox.rest.pulls import review_named
from bot.sandbox.rest.repos import commit_at
from bot.sandbox.routing import Call, Routes

routes = Routes()


@routes.on("POST /repos/{owner}/{repo}/pulls/{pull_number}/comments", 201)
def create_comment(
    call: Call, body: str, commit_id: str | None = None, in_reply_to: int | None = None
) -> Json:
    if in_reply_to is not None:
        return create_reply(call, in_reply_to, body)
    commit = commit_at(call, commit_id) if commit_id else call.pull.head
    draft = Draft.model_validate(call.given)
    review = reviews.submit(call.caller, call.pull, "COMMENT", "", commit, [draft])
    return shapes.line_comment(review.comments[0])


@routes.on("POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies", 201)
def create_reply(call: Call, comment_id: int, body: str) -> Json:
    earlier = found(next((each for each in _all(call) if each.id == comment_id), None))
    return shapes.line_comment(reviews.reply(call.caller, earlier, body))


@routes.on("GET /repos/{owner}/{repo}/pulls/{pull_number}/comments")
def list_comments(call: Call) -> list[Json]:
    return call.page(_all(call), shapes.line_comment)


@routes.on("GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews/{review_id}/comments")
def list_review_comments(call: Call) -> list[Json]:
    return call.page(review_named(call).comments, shapes.line_comment)


def _all(call: Call) -> list[PullRequestReviewComment]:
    return [comment for review in call.pull.reviews for comment in review.comments]
