"""Auto-merge: a pull request merges, or joins the queue, once its branch's rules are met."""

from bot.sandbox.access import Caller
from bot.sandbox.actions import merge_queue, merges, pulls, timeline
from bot.sandbox.errors import Refusal
from bot.sandbox.events import emit_item
from bot.sandbox.model import AutoMergeRequest, PullRequest
from bot.sandbox.world import World


def enable(caller: Caller, pull: PullRequest, method: str, expected_head: str | None) -> None:
    caller.must_write(pull.repo, "contents")
    if pull.closed or pull.is_draft:
        raise Refusal(422, f"Pull request is {'closed' if pull.closed else 'in draft status'}")
    if expected_head not in (None, pull.head.sha):
        raise Refusal(422, "Head branch was modified. Review and try the merge again.")
    if _is_ready(pull) and not merges.has_queue(pull):
        raise Refusal(422, "Pull request is in clean status")
    pull.auto_merge_request = AutoMergeRequest(
        enabled_by=caller.account, enabled_at=caller.now, merge_method=method
    )
    timeline.record(caller, pull, "AutoMergeEnabledEvent")
    emit_item(caller, pull, "auto_merge_enabled")


def disable(caller: Caller, pull: PullRequest) -> None:
    caller.must_manage(pull, "write")
    if pull.auto_merge_request is None:
        raise Refusal(422, "Can't disable auto-merge for this pull request.")
    pulls.cancel_auto_merge(caller, pull, "Manually disabled by user")


def advance(world: World) -> None:
    """Runs after every write, since a check, a review or a push can each meet the last rule."""
    for pull in (pull for repo in world.repos for pull in repo.pulls):
        if (request := pull.auto_merge_request) and _is_ready(pull):
            caller, pull.auto_merge_request = Caller(world, request.enabled_by), None
            if not caller.may_write(pull.repo, "contents") or pull.repo.is_archived:
                continue
            if not merges.has_queue(pull):
                merges.merge(caller, pull, request.merge_method.lower(), None)
            elif not pull.merge_queue_entry:
                merge_queue.enqueue(caller, pull, None)
    merge_queue.advance(world)


def _is_ready(pull: PullRequest) -> bool:
    return not (pull.closed or merges.violations(pull) or pull.conflicts)
