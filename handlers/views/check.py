"""The check run: for one pull request, and for all that share a head."""

from collections.abc import Sequence

from contracts.core.refs import short
from contracts.core.text import as_code
from contracts.policy.model import POLICY_PATH, Policy
from contracts.review.model import Check, Review
from contracts.snapshot import Snapshot
from handlers.review.gate import Tally, tally
from handlers.review.view import how_to_approve, missing, review_lines
from handlers.views.commands import with_prefix

MOST_CHARACTERS = 60_000
"""GitHub allows 65,535."""


def check_for(review: Review, snapshot: Snapshot, policy: Policy, policy_usable: bool) -> Check:
    pulls, url = (snapshot.subject.ref.number,), snapshot.url
    if not policy_usable:
        why = (
            f"`{POLICY_PATH}` is broken, misnamed or out of reach, and no valid version is known, "
            "so who may approve is unknown."
        )
        advice = (
            "The stall report names the fault. Someone who may bypass the rules must merge the fix."
        )
        return Check(pulls, None, "Waiting for a valid policy", f"{why} {advice}", url)
    if unreadable := snapshot.stored.unreadable:
        return Check(pulls, None, "The card cannot be read", unreadable, url)
    count = tally(review, policy)
    title, summary = _title(count), with_prefix(_summary(review, count, snapshot, policy), policy)
    if count.passes:
        return Check(pulls, "success", title, summary, url)
    return Check(pulls, "failure" if count.fails else None, title, summary, url)


def _summary(review: Review, count: Tally, snapshot: Snapshot, policy: Policy) -> str:
    lines = "".join(f"- {line}\n" for line in review_lines(review, count, snapshot.url))
    summary = f"Verdicts on `{short(review.head)}`, into {as_code(review.base)}:\n\n"
    summary += lines or "- The policy asks for no approval.\n"
    if count.passes or count.breaks_policy:
        return summary
    how = how_to_approve(review, snapshot.subject, policy)
    if how.startswith("/"):
        how = f"To approve, review it, or post:\n\n```\n{how}\n```"
    return f"{summary}\n{how}\n"


def _title(count: Tally) -> str:
    if count.breaks_policy:
        return f"It breaks {POLICY_PATH}"
    if count.rejections:
        return f"Rejected by {', '.join(verdict.by for verdict in count.rejections)}"[:200]
    if not count.passes:
        return f"Waiting for {missing(count)}"
    names = [v.by + " (self-attested)" * (v.voice == "attested") for v in count.approvals]
    return f"Approved by {', '.join(names)}"[:200] if names else "No approval is needed"


def combined(checks: Sequence[Check]) -> Check:
    """A check belongs to a commit, so it is as good as the worst pull request on that commit."""
    worst = min(checks, key=lambda check: ("failure", None, "success").index(check.conclusion))
    if len(checks) == 1:
        return worst
    parts = (
        f"### [#{c.pulls[0]}]({c.url}): {as_code(c.title, 200)}\n\n{c.summary}" for c in checks
    )
    summary = "\n\n".join(["These pull requests share a head, and pass only together.", *parts])
    pulls = tuple(number for check in checks for number in check.pulls)
    title = f"#{worst.pulls[0]}: {worst.title}"
    return Check(pulls, worst.conclusion, title, summary[:MOST_CHARACTERS], worst.url)
