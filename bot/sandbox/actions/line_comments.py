"""Comments on the lines of a change. Each belongs to a review, even one that stands alone."""

from pydantic import BaseModel, Field

from bot.sandbox import git, shapes
from bot.sandbox.access import Caller
from bot.sandbox.actions import comments
from bot.sandbox.errors import Invalid, Json
from bot.sandbox.events import emit
from bot.sandbox.model import PullRequest, PullRequestReview, PullRequestReviewComment


class Draft(BaseModel):
    path: str
    body: str = Field(min_length=1)
    line: int = Field(1, ge=1)


def validate(pull: PullRequest, commit: git.Commit, drafts: list[Draft]) -> None:
    changed = {change.path for change in git.proposed(pull.base, commit)} if drafts else set()
    for draft in drafts:
        comments.check_length("PullRequestReviewComment", draft.body)
        if draft.path not in changed:
            reason = "Path could not be resolved"
            raise Invalid("PullRequestReviewComment", "path", reason, "invalid")


def add(
    caller: Caller,
    review: PullRequestReview,
    draft: Draft,
    reply_to: PullRequestReviewComment | None = None,
) -> PullRequestReviewComment:
    comment = PullRequestReviewComment(
        repo=review.repo,
        author=caller.account,
        pull_request_review=review,
        reply_to=reply_to,
        **draft.model_dump(),
    )
    review.comments.append(caller.world.add(comment))

    def payload() -> Json:
        pull = shapes.listed_pull(review.pull_request)
        return {"comment": shapes.line_comment(comment), "pull_request": pull}

    emit(caller, "pull_request_review_comment.created", review.repo, payload)
    return comment
