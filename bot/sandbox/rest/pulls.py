"""Pull requests and their reviews."""

from typing import Literal

from bot.sandbox import git, listing, shapes
from bot.sandbox.actions import hosting, items, merges, pulls, reviews
from bot.sandbox.actions.line_comments import Draft
from bot.sandbox.errors import Invalid, Json, Refusal, found
from bot.sandbox.model import Account, PullRequestReview, Team
from bot.sandbox.rest.issues import State, is_in_state, set_state
from bot.sandbox.rest.repos import commit_at
from bot.sandbox.routing import Call, Reply, Routes

MOST_FILES = 3000
MOST_COMMITS = 250

routes = Routes()


@routes.on("POST /repos/{owner}/{repo}/pulls", 201)
def create_pull(
    call: Call, title: str, head: str, base: str, body: str | None = None, draft: bool = False
) -> Json:
    return shapes.pull(pulls.create(call.caller, call.repo, title, body or "", head, base, draft))


@routes.on("GET /repos/{owner}/{repo}/pulls", scope="pull_requests")
def list_pulls(
    call: Call,
    state: State | Literal["all"] = "open",
    head: str | None = None,
    base: str | None = None,
    sort: Literal["created", "updated"] = "created",
    direction: Literal["asc", "desc"] | None = None,
) -> list[Json]:
    chosen = [
        pull
        for pull in call.world.listed(call.repo.pulls)
        if is_in_state(pull, state)
        and head in (None, f"{pull.head_repository.owner.login}:{pull.head_ref_name}")
        and base in (None, pull.base_ref_name)
    ]
    descending = direction == "desc" if direction else sort == "created"
    chosen.sort(key=listing.ORDERS[sort], reverse=descending)
    return call.page(chosen, shapes.listed_pull)


@routes.on("GET /repos/{owner}/{repo}/commits/{commit_sha}/pulls", scope="pull_requests")
def list_commit_pulls(call: Call, commit_sha: str) -> list[Json]:
    return call.page(listing.pulls_with(call.repo, commit_at(call, commit_sha)), shapes.listed_pull)


@routes.on("GET /repos/{owner}/{repo}/pulls/{pull_number}")
def get_pull(call: Call) -> Json | Reply:
    if call.accept.endswith(".diff"):
        changes = git.proposed(call.pull.base, call.pull.head)
        return Reply("".join(map(_diff, changes)), content_type="text/plain")
    return shapes.pull(call.pull) | {"mergeable": call.pull.ask_if_mergeable()}


@routes.on("PATCH /repos/{owner}/{repo}/pulls/{pull_number}")
def update_pull(
    call: Call,
    title: str | None = None,
    body: str | None = None,
    base: str | None = None,
    state: State | None = None,
) -> Json:
    items.edit(call.caller, call.pull, title, body)
    if base is not None:
        pulls.retarget(call.caller, call.pull, base)
    set_state(call, state)
    return shapes.pull(call.pull)


@routes.on("GET /repos/{owner}/{repo}/pulls/{pull_number}/files")
def list_files(call: Call) -> list[Json]:
    return call.page(git.proposed(call.pull.base, call.pull.head)[:MOST_FILES], shapes.change)


@routes.on("GET /repos/{owner}/{repo}/pulls/{pull_number}/commits")
def list_commits(call: Call) -> list[Json]:
    commits = git.between(call.pull.base, call.pull.head)[:MOST_COMMITS]
    return call.page(commits, lambda commit: shapes.commit(call.repo, commit))


@routes.on("PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge")
def merge(
    call: Call, sha: str | None = None, merge_method: Literal["merge", "squash", "rebase"] = "merge"
) -> Json:
    call.caller.creates_content()
    commit = merges.merge(call.caller, call.pull, merge_method, sha)
    return {"sha": commit.sha, "merged": True, "message": "Pull Request successfully merged"}


@routes.on("PUT /repos/{owner}/{repo}/pulls/{pull_number}/update-branch", 202)
def update_branch(call: Call, expected_head_sha: str | None = None) -> Json:
    merges.update_branch(call.caller, call.pull, expected_head_sha)
    return {"message": "Updating pull request branch.", "url": call.pull.url}


@routes.on("GET /repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers")
def list_requested_reviewers(call: Call) -> Json:
    return shapes.requested_reviewers(call.pull, "users", "teams")


@routes.on("POST /repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers", 201)
@routes.on("DELETE /repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers")
def change_requested_reviewers(
    call: Call, reviewers: list[str] | None = None, team_reviewers: list[str] | None = None
) -> Json:
    if any(login.lower() not in call.world.accounts for login in reviewers or []):
        raise Refusal(422, "Reviews may only be requested from collaborators.")
    chosen: list[Account | Team] = [call.world.account(login) for login in reviewers or []]
    chosen += [
        hosting.team_named(call.world, call.repo.owner, slug.lower())
        for slug in team_reviewers or []
    ]
    change = reviews.request if call.method == "POST" else reviews.withdraw
    change(call.caller, call.pull, chosen)
    return shapes.listed_pull(call.pull)


@routes.on("POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews")
def create_review(
    call: Call,
    event: Literal["APPROVE", "REQUEST_CHANGES", "COMMENT"],
    body: str = "",
    commit_id: str | None = None,
    comments: list[Draft] | None = None,
) -> Json:
    if event != "APPROVE" and not (body.strip() or comments):
        raise Invalid("PullRequestReview", "body", f"A body is required with {event}")
    commit = commit_at(call, commit_id) if commit_id else call.pull.head
    return shapes.review(
        reviews.submit(call.caller, call.pull, event, body, commit, comments or [])
    )


@routes.on("GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews")
def list_reviews(call: Call) -> list[Json]:
    return call.page(call.pull.reviews, shapes.review)


@routes.on("GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews/{review_id}")
def get_review(call: Call) -> Json:
    return shapes.review(review_named(call))


@routes.on("PUT /repos/{owner}/{repo}/pulls/{pull_number}/reviews/{review_id}")
def edit_review(call: Call, body: str) -> Json:
    reviews.edit(call.caller, review_named(call), body)
    return get_review(call)


@routes.on("PUT /repos/{owner}/{repo}/pulls/{pull_number}/reviews/{review_id}/dismissals")
def dismiss_review(call: Call, message: str) -> Json:
    reviews.dismiss(call.caller, review_named(call), message)
    return get_review(call)


def _diff(change: git.Change) -> str:
    old, new = f"a/{change.previous_path or change.path}", f"b/{change.path}"
    before = "/dev/null" if change.status == "added" else old
    after = "/dev/null" if change.status == "removed" else new
    hunks = f"--- {before}\n+++ {after}\n{change.patch}\n" if change.patch else ""
    return f"diff --git {old} {new}\n{hunks}"


def review_named(call: Call) -> PullRequestReview:
    wanted = int(call.path["review_id"])
    return found(next((review for review in call.pull.reviews if review.id == wanted), None))
