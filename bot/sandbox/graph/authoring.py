"""Mutations that open, edit and review items."""

from bot.sandbox.access import Caller
from bot.sandbox.actions import hosting, issues, items, labels, pulls, pushes, reviews
from bot.sandbox.errors import Json, Refusal, found
from bot.sandbox.graph.mutations import given_labels, given_pull, mutation
from bot.sandbox.graph.roots import lookup
from bot.sandbox.model import Account, Issue, IssueType, Item, PullRequest, Repository, Team


@mutation("createIssue")
def create_issue(caller: Caller, given: Json) -> Json:
    """As in REST, what the author may not set is dropped without a word."""
    repo = lookup(caller, given["repositoryId"], Repository)
    issue = issues.create(caller, repo, given["title"], given.get("body") or "")
    if caller.may_write(repo, "issues", "triage"):
        _triage(caller, issue, given)
    return {"issue": issue}


@mutation("updateIssue")
def update_issue(caller: Caller, given: Json) -> Json:
    issue = lookup(caller, given["id"], Issue)
    items.edit(caller, issue, given.get("title"), given.get("body"))
    _triage(caller, issue, given)
    if given.get("state"):
        (items.close if given["state"] == "CLOSED" else items.reopen)(caller, issue)
    return {"issue": issue}


@mutation("createPullRequest")
def create_pull(caller: Caller, given: Json) -> Json:
    repo, body = lookup(caller, given["repositoryId"], Repository), given.get("body") or ""
    head, base, draft = given["headRefName"], given["baseRefName"], bool(given["draft"])
    return {"pullRequest": pulls.create(caller, repo, given["title"], body, head, base, draft)}


@mutation("updatePullRequest")
def update_pull(caller: Caller, given: Json) -> Json:
    items.edit(caller, pull := given_pull(caller, given), given.get("title"), given.get("body"))
    if base := given.get("baseRefName"):
        pulls.retarget(caller, pull, base)
    _triage(caller, pull, given)
    return {"pullRequest": pull}


@mutation("replaceActorsForAssignable")
def replace_assignees(caller: Caller, given: Json) -> Json:
    item = lookup(caller, given["assignableId"], Item)
    chosen = _by_id(caller, given.get("actorIds")) + _by_login(caller, given.get("actorLogins"))
    items.replace_assignees(caller, item, chosen)
    return {"assignable": item}


@mutation("requestReviews")
def request_reviews(caller: Caller, given: Json) -> Json:
    accounts = _by_id(caller, given.get("userIds")) + _by_id(caller, given.get("botIds"))
    teams = [lookup(caller, each, Team) for each in given.get("teamIds") or []]
    return _request(caller, given_pull(caller, given), [*accounts, *teams], given["union"])


@mutation("requestReviewsByLogin")
def request_reviews_by_login(caller: Caller, given: Json) -> Json:
    pull = given_pull(caller, given)
    logins = (given.get("userLogins") or []) + (given.get("botLogins") or [])
    slugs = (each.rpartition("/")[2].lower() for each in given.get("teamSlugs") or [])
    teams = [hosting.team_named(caller.world, pull.repo.owner, slug) for slug in slugs]
    return _request(caller, pull, [*_by_login(caller, logins), *teams], given["union"])


@mutation("addPullRequestReview")
def add_review(caller: Caller, given: Json) -> Json:
    pull, event, body = given_pull(caller, given), given.get("event"), given.get("body") or ""
    if event is None:
        raise Refusal(422, "The sandbox has no pending reviews, so it needs an event.")
    if event != "APPROVE" and not body.strip():
        raise Refusal(422, f"A body is required with {event}")
    commit = found(pushes.resolve(pull.repo, given.get("commitOID") or pull.head.sha))
    return {"pullRequestReview": reviews.submit(caller, pull, event, body, commit, [])}


def _triage(caller: Caller, item: Item, given: Json) -> None:
    if given.get("labelIds") is not None:
        labels.replace(caller, item, given_labels(caller, given))
    if given.get("assigneeIds") is not None:
        items.replace_assignees(caller, item, _by_id(caller, given["assigneeIds"]))
    if "issueTypeId" in given and isinstance(item, Issue):
        kind = given["issueTypeId"] and lookup(caller, given["issueTypeId"], IssueType)
        issues.set_type(caller, item, kind or None)


def _request(caller: Caller, pull: PullRequest, asked: list[Account | Team], union: bool) -> Json:
    reviews.request(caller, pull, asked)
    if not union:
        reviews.withdraw(caller, pull, [each for each in pull.requested if each not in asked])
    return {"pullRequest": pull}


def _by_id(caller: Caller, ids: list[str] | None) -> list[Account]:
    return [lookup(caller, each, Account) for each in ids or []]


def _by_login(caller: Caller, logins: list[str] | None) -> list[Account]:
    missing = "Could not resolve to a User with the login of '{}'."
    accounts = caller.world.accounts
    return [found(accounts.get(each.lower()), missing.format(each)) for each in logins or []]
