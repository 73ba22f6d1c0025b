"""What only a pull request's node holds: its head, its checks and its reviewers."""

from typing import Any

from bot.github.check_nodes import ci_of, may_have_passed
from bot.github.nodes import (
    AppIdentity,
    Node,
    account,
    is_team,
    nodes,
    onward_of,
    ref_of,
    reviewer_of,
)
from contracts.core.refs import Sha
from contracts.review.model import CHECK_PASSED, REMARKED
from contracts.snapshot import StoredCard
from contracts.workflow import facts


def pull_facts(item: Node, app: AppIdentity) -> dict[facts.Fact[Any], Any]:
    remarked = {account(review["author"]) for review in _reviews(item, "COMMENTED")}
    return {
        facts.PULL: _pull(item),
        facts.CI: ci_of(item, app),
        CHECK_PASSED: may_have_passed(item, app),
        REMARKED: tuple(sorted(filter(None, remarked))),
    }


def pull_lags(item: Node, stored: StoredCard) -> bool:
    """Whether a dismissal or a new base shows, and the event that dates it does not yet."""
    review = stored.card and stored.card.record.review
    base = review.base if review else item["baseRefName"]
    dismissed = {node["id"] for node in _reviews(item, "DISMISSED")}
    for node in nodes(item["pullEvents"]):
        base = node.get("currentRefName") or node.get("newBase") or base
        dismissed.discard((node.get("review") or {}).get("id"))
    return bool(dismissed) or base != item["baseRefName"]


def replies_in(item: Node) -> set[str]:
    """Which of the latest reviews with no verdict answer in a thread."""
    return {
        review["id"]
        for review in nodes(item.get("remarks") or None)
        if any(comment["replyTo"] for comment in nodes(review["firstComment"] or None))
    }


def merge_group(item: Node) -> Sha | None:
    commit = (item.get("mergeQueueEntry") or {}).get("headCommit")
    return Sha(commit["oid"]) if commit else None


def _reviews(item: Node, state: str) -> list[Node]:
    return [node for node in nodes(item["pullEvents"]) if node.get("state") == state]


def _pull(item: Node) -> facts.Pull:
    requests = nodes(item["reviewRequests"] or None)
    asked = [node["requestedReviewer"] for node in requests]
    teams = [reviewer_of(who) for who in asked if is_team(who)]
    linked = map(ref_of, nodes(item["closingIssuesReferences"] or None))
    return facts.Pull(
        head=item["headRefOid"],
        branch=item["headRefName"],
        base=item["baseRefName"],
        head_repo=head_repo(item),
        draft=item["isDraft"],
        merged=item["merged"],
        requested=tuple(filter(None, map(account, asked))),
        queued_as=merge_group(item),
        teams=tuple(filter(None, teams)),
        hidden_team=None in teams,
        mergeable=item["mergeable"].lower(),
        auto_merge=bool(item["autoMergeRequest"]),
        queued=bool(item["mergeQueueEntry"]),
        stacked_on=onward_of(item),
        closes=tuple(ref for ref in linked if ref.repo == ref_of(item).repo),
    )


def head_repo(item: Node) -> str | None:
    """None if the fork is deleted or hidden."""
    return item["headRepository"]["nameWithOwner"].lower() if item["headRepository"] else None
