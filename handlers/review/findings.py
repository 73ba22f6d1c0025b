"""Pull requests that wait too long for a verdict or a merge, and gates that do not hold."""

from datetime import datetime

from contracts.core.refs import short
from contracts.core.text import as_code
from contracts.policy.model import POLICY_PATH, Policy
from contracts.report.findings import Finding, StallCode, Summary
from contracts.review.branch import Gate
from contracts.snapshot import CHECK_NAME
from contracts.workflow.actors import OPERATOR
from handlers.core.addressees import approval_for
from handlers.core.finding import for_a_while, gap
from handlers.core.index import Index
from handlers.core.overdue import answer_by
from handlers.review.gate import tally


def left_waiting(item: Summary, _: Index, policy: Policy) -> Finding | None:
    """These say more exactly what `overdue` would say."""
    review, due = item.record.review, answer_by(item.record, policy)
    if review is None or review.turn is None or due is None:
        return None
    head = f"`{short(review.head)}`"
    if review.turn.to == "merge":
        what = f"{head} is approved, and has not been merged."
        return gap(
            StallCode.UNMERGED, item, due, what, "Merge it, or say why not with `/park WHEN`."
        )
    if review.turn.to != "review" or review.no_policy or item.record.owner == item.subject.author:
        return None
    count = tally(review, policy)
    fix = approval_for(item.record.owner, item.subject, review, policy)
    if stale := [verdict for verdict in count.stale if verdict.approves]:
        what = f"The approval by {as_code(stale[-1].by)} does not hold for the head, {head}."
        return gap(StallCode.STALE_VERDICT, item, due, what, fix)
    lacks = "an operator's approval" if count.has_approvals else "the approvals that it needs"
    return gap(StallCode.UNREVIEWED, item, due, f"{head} lacks {lacks}.", fix)


def gate_bypassed(item: Summary, _: Index, policy: Policy) -> Finding | None:
    if (review := item.record.review) is None or (bypass := review.bypass) is None:
        return None
    merged = f"{as_code(bypass.by) if bypass.by else 'Someone'} merged `{short(review.head)}`"
    if bypass.how == "by-agent":
        what = f"{merged}, and `merge.by` does not name that agent."
        fix = (
            "Check the change. Then name the agent in `merge.by`, or take away its right to merge."
        )
    else:
        what = f"{merged} although the gate had not passed."
        fix = "Review the change now, and revert it if need be."
    finding = gap(StallCode.GATE_BYPASSED, item, bypass.at, what, fix, owner=OPERATOR)
    ending = item.record.ending  # The merge is what ended it.
    return for_a_while(finding, ending.found_at if ending else None, policy)


def ungated(
    gate: Gate | None, app_id: int | None, installed_at: datetime | None, policy: Policy
) -> Finding | None:
    """A reader that cannot know `app_id` takes any App that the rules name for this one."""
    if policy.gate == "advisory" or gate is None or installed_at is None:
        return None
    names_the_app = any(gate.apps) if app_id is None else app_id in gate.apps
    if names_the_app or gate.classic or gate.hidden:
        return None
    return _ungated(gate.branch, bool(gate.apps), installed_at, policy)


def _ungated(branch: str, required: bool, installed_at: datetime, policy: Policy) -> Finding:
    """GitHub does not say since when, and a time that outlives a restart is needed.

    It gets the longer grace, since a rule can name the App only after its first check.
    """
    source = " from this App, so another source can pass it" if required else ""
    return Finding(
        code=StallCode.UNGATED,
        item=None,
        about=f"{branch} {required}",
        since=installed_at,
        counts_from=installed_at + policy.durations.grace_unenrolled,
        owner=OPERATOR,
        what=f"The rules of {as_code(branch)} do not require `{CHECK_NAME}`{source}.",
        fix="After the first pull request, import the ruleset that `wakeline init` writes, under "
        f"Settings > Rules. Or set `gate: advisory` in `{POLICY_PATH}`.",
    )


FINDERS = (left_waiting, gate_bypassed)
