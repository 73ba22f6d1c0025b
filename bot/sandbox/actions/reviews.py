"""Asking for reviews, giving them and dismissing them."""

from bot.sandbox import git, shapes
from bot.sandbox.access import Caller
from bot.sandbox.actions import comments, line_comments, timeline
from bot.sandbox.actions.line_comments import Draft
from bot.sandbox.errors import Json, Refusal
from bot.sandbox.events import emit, emit_item
from bot.sandbox.model import (
    Account,
    PullRequest,
    PullRequestReview,
    PullRequestReviewComment,
    Team,
)

STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}


def submit(
    caller: Caller,
    pull: PullRequest,
    event: str,
    body: str,
    commit: git.Commit,
    drafts: list[Draft],
) -> PullRequestReview:
    line_comments.validate(pull, commit, drafts)
    review = _add(caller, pull, event, body, commit)
    for draft in drafts:
        line_comments.add(caller, review, draft)
    pull.requested = [each for each in pull.requested if not _is_answered(each, review)]
    _announce(caller, review, "submitted")
    return review


def reply(caller: Caller, earlier: PullRequestReviewComment, body: str) -> PullRequestReviewComment:
    """It makes a review of its own, which answers no request."""
    pull, draft = (
        earlier.pull_request_review.pull_request,
        Draft(path=earlier.path, line=earlier.line, body=body),
    )
    comments.check_length("PullRequestReviewComment", body)
    review = _add(caller, pull, "COMMENT", "", pull.head)
    comment = line_comments.add(caller, review, draft, earlier.reply_to or earlier)
    _announce(caller, review, "submitted")
    return comment


def _is_answered(asked: Account | Team, review: PullRequestReview) -> bool:
    if isinstance(asked, Account):
        return asked is review.author
    return review.author in asked.members and review.author is not review.pull_request.author


def _add(
    caller: Caller, pull: PullRequest, event: str, body: str, commit: git.Commit
) -> PullRequestReview:
    caller.must_write(pull.repo, "pull_requests", "read")
    comments.check_length("PullRequestReview", body)
    if event != "COMMENT" and caller.account is pull.author:
        deed = "approve" if event == "APPROVE" else "request changes on"
        raise Refusal(422, "Unprocessable Entity", errors=[f"Can not {deed} your own pull request"])
    caller.creates_content()
    review = PullRequestReview(
        repo=pull.repo,
        pull_request=pull,
        author=caller.account,
        body=body,
        state=STATES[event],
        commit=commit,
    )
    pull.reviews.append(caller.world.add(review))
    pull.timeline.append(review)
    pull.updated_at = review.created_at
    return review


def edit(caller: Caller, review: PullRequestReview, body: str) -> None:
    role = "read" if review.author is caller.account else "write"
    caller.must_write(review.repo, "pull_requests", role)
    changes = {"body": {"from": review.body}}
    comments.rewrite(caller, review, body)
    _announce(caller, review, "edited", changes=changes)


def dismiss(caller: Caller, review: PullRequestReview, message: str) -> None:
    caller.must_write(review.repo, "pull_requests")
    if review.state not in ("APPROVED", "CHANGES_REQUESTED"):
        reason = f"Can not dismiss a {review.state.lower()} pull request review"
        raise Refusal(422, "Validation Failed", errors=[reason])
    was = {"previous_review_state": review.state, "dismissal_message": message}
    review.state = "DISMISSED"
    timeline.record(caller, review.pull_request, "ReviewDismissedEvent", review=review, **was)
    _announce(caller, review, "dismissed")


def request(caller: Caller, pull: PullRequest, reviewers: list[Account | Team]) -> None:
    caller.must_write(pull.repo, "pull_requests", "triage")
    if pull.author in reviewers:
        raise Refusal(422, "Review cannot be requested from pull request author.")
    if any(each.typename == "User" and each not in pull.repo.collaborators for each in reviewers):
        raise Refusal(422, "Reviews may only be requested from collaborators.")
    caller.creates_content()
    for reviewer in reviewers:
        if reviewer not in pull.requested:
            pull.requested.append(reviewer)
            timeline.record(caller, pull, "ReviewRequestedEvent", requested_reviewer=reviewer)
            emit_item(caller, pull, "review_requested", **_naming(reviewer))


def withdraw(caller: Caller, pull: PullRequest, reviewers: list[Account | Team]) -> None:
    caller.must_write(pull.repo, "pull_requests", "triage")
    for reviewer in reviewers:
        if reviewer in pull.requested:
            pull.requested.remove(reviewer)
            timeline.record(caller, pull, "ReviewRequestRemovedEvent", requested_reviewer=reviewer)
            emit_item(caller, pull, "review_request_removed", **_naming(reviewer))


def _naming(reviewer: Account | Team) -> Json:
    if isinstance(reviewer, Team):
        return {"requested_team": shapes.team(reviewer)}
    return {"requested_reviewer": shapes.user(reviewer)}


def _announce(caller: Caller, review: PullRequestReview, action: str, **details: Json) -> None:
    def payload() -> Json:
        # Webhooks spell the state in lower case, and REST in upper.
        shape = shapes.review(review) | {"state": review.state.lower()}
        return {"review": shape, "pull_request": shapes.listed_pull(review.pull_request), **details}

    emit(caller, f"pull_request_review.{action}", review.repo, payload)
