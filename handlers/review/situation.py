"""What the table of turns asks of a pull request. Each condition gives its reason, or None."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from contracts.record import Record
from contracts.review.model import Review, Verdict
from contracts.workflow.actors import is_bot
from contracts.workflow.facts import CI, PULL, Check, Pull
from contracts.workflow.reasons import Reason, because
from handlers.core.context import Context
from handlers.core.teams import is_member
from handlers.review.conversation import open_remark
from handlers.review.gate import Tally, tally
from handlers.review.reviewers import lost_approvers, requested

CHECKS_TAKE = timedelta(hours=6)
"""GitHub's own limit for a job on its runners."""
CHECKS_START = timedelta(minutes=2)
"""A push is announced before its checks exist."""
_CHECKS_BY_ROW = {
    "failed": "failed",
    "held": "held",
    "not-rerun": "cancelled",
    "cancelled": "cancelled",
    "late": "running",
    "running": "running",
    "expected": "expected",
}


@dataclass(frozen=True)
class Situation:
    record: Record
    review: Review
    ctx: Context

    @cached_property
    def count(self) -> Tally:
        return tally(self.review, self.ctx.policy)

    @cached_property
    def pull(self) -> Pull:
        return self.ctx.fact(PULL)

    @cached_property
    def is_draft(self) -> bool:
        """Some agents, such as Copilot's, hand in their work by asking for a review of a draft."""
        is_asking = bool(self.review.asked.keys() & set(requested(self.ctx)))
        return self.pull.draft and not (is_asking and self._is_by_bot)

    @property
    def _is_by_bot(self) -> bool:
        return is_bot(self.ctx.subject.author or "")

    @cached_property
    def blocking(self) -> list[Check]:
        """Nothing waits for a cancelled run that the branch does not require."""
        ci = self.ctx.fact(CI)
        return [check for check in ci.blocking if ci.required or check.state != "cancelled"]

    @cached_property
    def checks(self) -> str:
        """How those that count stand. A reader who cannot see them goes by the card."""
        ci, last = self.ctx.fact(CI), self.review.turn
        if self.is_draft:
            return "none"
        if ci.state == "unknown" and self.ctx.mode == "watching":
            if last is None or last.head != self.review.head:
                return "unknown"
            return _CHECKS_BY_ROW.get(last.row or ("failed" if last.to == "fix" else ""), "unknown")
        if self.blocking:
            return "running" if self.blocking[0].state == "missing" else self.blocking[0].state
        if ci.blocking:
            return "running" if ci.state == "running" else "passed"
        return "expected" if ci.state == "none" and self._expects_checks else ci.standing

    @property
    def _expects_checks(self) -> bool:
        last, is_new = self.review.turn, self.ctx.now < self.review.seen_at + CHECKS_START
        return is_new and last is not None and last.row in _CHECKS_BY_ROW

    @cached_property
    def waits_since(self) -> datetime:
        """It holds still as checks end one by one, so that each does not cost a write."""
        last, began = self.review.turn, self.blocking[0].at if self.blocking else None
        if last and last.since and last.head == self.review.head:
            is_rerun = began is not None and began >= last.since + self.patience
            if _CHECKS_BY_ROW.get(last.row or "") == self.checks and not is_rerun:
                return last.since
        return min(max(began or self.ctx.now, self.review.seen_at), self.ctx.now)

    @property
    def patience(self) -> timedelta:
        return self.ctx.policy.durations.grace if self.checks == "cancelled" else CHECKS_TAKE

    @property
    def _is_late(self) -> bool:
        return self.waits_since + self.patience <= self.ctx.now

    @property
    def _names(self) -> str:
        return ", ".join(it.name for it in self.blocking if it.state == self.blocking[0].state)

    def rejected(self) -> Reason | None:
        standing = [it for it in self.count.rejections if not self._is_asked_again(it)]
        return because("rejected", by=standing[-1].by) if standing else None

    def _is_asked_again(self, verdict: Verdict) -> bool:
        """A review ends GitHub's request for one, and `/reject` does not."""
        at = self.review.asked.get(verdict.by)
        is_since = verdict.via == "review" or (at is not None and at >= verdict.at)
        return (is_since and verdict.by in requested(self.ctx)) or self._is_team_asked(verdict)

    def _is_team_asked(self, verdict: Verdict) -> bool:
        asked = self.review.asked
        anew = (team for team in self.pull.teams if team in asked and asked[team] >= verdict.at)
        return any(is_member(verdict.account, team, self.ctx) for team in anew)

    def breaks_policy(self) -> Reason | None:
        return because("breaks-policy") if self.count.breaks_policy else None

    def queued(self) -> Reason | None:
        return because("queued") if self.pull.queued else None

    def conflicts(self) -> Reason | None:
        applies = self.review.conflict and not self.is_draft
        return because("conflicts", base=self.review.base) if applies else None

    def ejected(self) -> Reason | None:
        ejection = self.review.ejection
        if ejection is None or ejection.head != self.review.head or self.is_draft:
            return None
        return because("ejected", reason=ejection.reason.replace("_", " ") or "no reason given")

    def failed(self) -> Reason | None:
        if self.checks != "failed":
            return None
        return (
            because("named-failed", names=self._names) if self._names else because("checks-failed")
        )

    def remarked(self) -> Reason | None:
        remark = open_remark(self.review)
        return because("remarked", by=remark.by) if remark else None

    def draft(self) -> Reason | None:
        return because("draft") if self.is_draft else None

    def approved_draft(self) -> Reason | None:
        was_handed_in = self.is_draft and self.review.asked and self._is_by_bot
        return because("approved-draft") if was_handed_in and self.count.passes else None

    def held(self) -> Reason | None:
        return because("checks-held") if self.checks == "held" else None

    def not_rerun(self) -> Reason | None:
        return self.cancelled() if self.checks == "cancelled" and self._is_late else None

    def cancelled(self) -> Reason | None:
        applies = self.checks == "cancelled"
        return because("checks-cancelled", names=self._names) if applies else None

    def late(self) -> Reason | None:
        applies = self.checks == "running" and self._is_late
        return because("checks-late", names=self._names) if applies else None

    def running(self) -> Reason | None:
        return because("checks-running") if self.checks == "running" else None

    def expected(self) -> Reason | None:
        applies = self.checks == "expected" and self.review.status != "approved"
        return because("checks-running") if applies else None

    def unapproved(self) -> Reason | None:
        if self.review.status == "approved":
            return None
        if self.review.no_policy:
            return because("needs-policy")
        if self.review.stranded:
            return because("only-authors-left")
        if lost_approvers(self.review):
            return because("approval-lost")
        if self.count.rejections:
            return because("asked-again")
        return because("needs-operator" if self.count.has_approvals else "needs-review")

    def stacked(self) -> Reason | None:
        below = self.pull.stacked_on
        return because("stacked", pull=below.seen_from(self.ctx.repo)) if below else None

    def merges_itself(self) -> Reason | None:
        return because("auto-merge") if self.pull.auto_merge else None

    def approved(self) -> Reason:
        last = self.review.turn
        was_stacked = last is not None and last.row == "stacked"
        return because("unstacked", base=self.review.base) if was_stacked else because("approved")
