"""What only a pull request's node holds: its head, its checks and its reviewers."""

from typing import Any

from bot.github.check_nodes import ci_of, may_have_passed
from bot.github.nodes import AppIdentity, Node, account, nodes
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


def merge_group(item: Node) -> Sha | None:
    commit = (item.get("mergeQueueEntry") or {}).get("headCommit")
    return Sha(commit["oid"]) if commit else None


def _reviews(item: Node, state: str) -> list[Node]:
    return [node for node in nodes(item["pullEvents"]) if node.get("state") == state]


def _pull(item: Node) -> facts.Pull:
    requests = nodes(item["reviewRequests"] or None)
    requested = (account(node["requestedReviewer"]) for node in requests)
    return facts.Pull(
        head=item["headRefOid"],
        branch=item["headRefName"],
        base=item["baseRefName"],
        head_repo=head_repo(item),
        draft=item["isDraft"],
        merged=item["merged"],
        requested=tuple(filter(None, requested)),
        queued_as=merge_group(item),
    )


def head_repo(item: Node) -> str | None:
    """None if the fork is deleted or hidden."""
    return item["headRepository"]["nameWithOwner"].lower() if item["headRepository"] else None
