"""What only a pull request's node holds: its head, its checks and its reviewers."""

from typing import Any

from bot.github.nodes import AppIdentity, Node, account, nodes
from contracts import facts
from contracts.refs import Sha
from contracts.snapshot import CHECK_NAME, CheckRun, StoredCard
from contracts.verdicts import CHECK_PASSED, REMARKED

_PASSING = ("SUCCESS", "NEUTRAL", "SKIPPED")


def pull_facts(item: Node, app: AppIdentity) -> dict[facts.Fact[Any], Any]:
    check = own_check(item, app)
    remarked = {account(review["author"]) for review in _reviews(item, "COMMENTED")}
    return {
        facts.PULL: _pull(item),
        facts.CI: _ci(item, app),
        CHECK_PASSED: check is not None and check.conclusion == "success",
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
    requested = (account(node["requestedReviewer"]) for node in nodes(item["reviewRequests"]))
    return facts.Pull(
        head=item["headRefOid"],
        branch=item["headRefName"],
        base=item["baseRefName"],
        head_repo=item["headRepository"] and item["headRepository"]["nameWithOwner"].lower(),
        draft=item["isDraft"],
        merged=item["merged"],
        requested=tuple(filter(None, requested)),
        queued_as=merge_group(item),
    )


def _checks(item: Node) -> list[Node]:
    commits = [node["commit"] for node in nodes(item["commits"])]
    rollups = [c["statusCheckRollup"] for c in commits if c["oid"] == item["headRefOid"]]
    return [check for rollup in rollups if rollup for check in nodes(rollup["contexts"])]


def _is_own(check: Node, app: AppIdentity) -> bool:
    if check.get("name") != CHECK_NAME:
        return False
    slug = (check["checkSuite"]["app"] or {}).get("slug", "")
    return app.may_be_app({"__typename": "Bot", "login": slug})


def own_check(item: Node, app: AppIdentity) -> CheckRun | None:
    runs = [check for check in _checks(item) if _is_own(check, app)]
    if not runs:
        return None
    latest = max(runs, key=lambda run: run["databaseId"])
    conclusion = latest["conclusion"] and latest["conclusion"].lower()
    return CheckRun(latest["databaseId"], conclusion, latest["externalId"] or "")


def _ci(item: Node, app: AppIdentity) -> facts.Ci:
    others = [check for check in _checks(item) if not _is_own(check, app)]
    results = [check.get("conclusion") or check.get("state") for check in others]
    if not others:
        return facts.Ci(state="none")
    if any(result in (None, "PENDING", "EXPECTED") for result in results):
        return facts.Ci(state="running")
    ends = [check.get("completedAt") or check.get("createdAt") for check in others]
    passed = all(result in _PASSING for result in results)
    return facts.Ci(
        state="passed" if passed else "failed", finished_at=max(filter(None, ends), default=None)
    )
