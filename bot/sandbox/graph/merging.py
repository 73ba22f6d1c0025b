"""How far a pull request is from its merge."""

from bot.sandbox.access import Caller, has_role
from bot.sandbox.actions import checks, merges
from bot.sandbox.ci import CheckRun, StatusContext
from bot.sandbox.errors import Refusal
from bot.sandbox.graph.fields import derive, resolves
from bot.sandbox.graph.repos import pull_request
from bot.sandbox.graph.roots import lookup
from bot.sandbox.model import PullRequest, PullRequestReview

MERGEABLE = {True: "MERGEABLE", False: "CONFLICTING", None: "UNKNOWN"}

derive(
    "PullRequest",
    mergeable=lambda pull: MERGEABLE[pull.ask_if_mergeable()],
    isInMergeQueue=lambda pull: pull.merge_queue_entry is not None,
    isMergeQueueEnabled=merges.has_queue,
)


@resolves("PullRequest", "mergeStateStatus")
def merge_state_status(_: Caller, pull: PullRequest) -> str:
    if pull.closed:
        return "UNKNOWN"
    if pull.conflicts:
        return "DIRTY"
    if merges.violations(pull):
        return "BLOCKED"
    outcomes = [run.outcome for run in checks.latest_runs(pull.repo, pull.head)]
    outcomes += [status.outcome for status in checks.latest_statuses(pull.repo, pull.head)]
    return "CLEAN" if set(outcomes) <= {"success"} else "UNSTABLE"


@resolves("PullRequest", "latestReviews")
def latest_reviews(_: Caller, pull: PullRequest) -> list[PullRequestReview]:
    latest = {review.author: review for review in pull.reviews if review.author is not pull.author}
    return [review for author, review in latest.items() if author not in pull.requested]


@resolves("PullRequest", "reviewDecision")
def review_decision(_: Caller, pull: PullRequest) -> str | None:
    """Where no rule asks for an approval, only a request for changes shows."""
    stances = {each.author: each.state for each in pull.reviews if each.state != "COMMENTED"}
    counted = [state for author, state in stances.items() if has_role(author, pull.repo, "write")]
    if "CHANGES_REQUESTED" in counted:
        return "CHANGES_REQUESTED"
    rules = (rule.get("parameters", {}) for rule in merges.rules_for(pull.repo, pull.base_ref_name))
    needed = max((rule.get("required_approving_review_count", 0) for rule in rules), default=0)
    if not needed:
        return None
    return "APPROVED" if counted.count("APPROVED") >= needed else "REVIEW_REQUIRED"


@resolves("CheckRun StatusContext", "isRequired")
def is_required(
    caller: Caller,
    check: CheckRun | StatusContext,
    pull_request_id: str | None = None,
    pull_request_number: int | None = None,
) -> bool:
    if pull_request_number is not None:
        pull_request_id = pull_request(caller, check.repo, pull_request_number).node_id
    if pull_request_id is None:
        raise Refusal(422, "A pull request ID or pull request number is required.")
    pull = lookup(caller, pull_request_id, PullRequest)
    name = check.name if isinstance(check, CheckRun) else check.context
    return name in merges.required_checks(pull, pull.head)
