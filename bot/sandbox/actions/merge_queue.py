"""The merge queue: each entry is checked on top of those before it, and merged in turn."""

from bot.sandbox import git, shapes
from bot.sandbox.access import Caller
from bot.sandbox.actions import checks, merges, pushes, timeline
from bot.sandbox.errors import Refusal
from bot.sandbox.events import emit, emit_item
from bot.sandbox.model import MergeQueueEntry, PullRequest, Repository
from bot.sandbox.world import World

IN_TIMELINES = {"CI_FAILURE": "failed_checks", "MERGE": "merged"}
"""The reasons that a timeline spells otherwise than a webhook."""


def enqueue(caller: Caller, pull: PullRequest, expected_head: str | None) -> MergeQueueEntry:
    merges.must_be_mergeable(caller, pull, expected_head)
    if pull.merge_queue_entry:
        raise Refusal(422, "Pull request is already in the queue")
    if unmet := merges.violations(pull):
        raise Refusal(422, " ".join(unmet))
    entry = MergeQueueEntry(repo=pull.repo, pull_request=pull, enqueuer=caller.account)
    pull.repo.queue.append(caller.world.add(entry))
    timeline.record(caller, pull, "AddedToMergeQueueEvent")
    emit_item(caller, pull, "enqueued")
    _regroup(caller, pull.repo)
    return entry


def dequeue(caller: Caller, pull: PullRequest) -> MergeQueueEntry:
    caller.must_write(pull.repo, "contents")
    if (entry := pull.merge_queue_entry) is None:
        raise Refusal(422, "Pull request is not in the queue")
    _remove(caller, entry, "MANUAL")
    return entry


def advance(world: World) -> None:
    """Runs after every write, since a check, a push or a close can each move a queue."""
    for repo in world.repos:
        while repo.queue and _step(Caller(world, world.account("github-merge-queue[bot]")), repo):
            pass


def _step(caller: Caller, repo: Repository) -> bool:
    _regroup(caller, repo)
    for entry in repo.queue:
        pull, group = entry.pull_request, entry.head_commit
        assert group is not None
        outcome = checks.combine(list(merges.required_checks(pull, group).values()))
        if outcome == "failure":
            _remove(caller, entry, "CI_FAILURE")
            return True
        if outcome == "success" and entry.base_commit is repo.branches[pull.base_ref_name]:
            with pushes.taking_time(caller):
                _remove(caller, entry, "MERGE")
                merges.land(Caller(caller.world, entry.enqueuer), pull, group, "merge_queue_merge")
            return True
    return False


def _regroup(caller: Caller, repo: Repository) -> None:
    tips = dict(repo.branches)
    for entry in list(repo.queue):
        pull, group = entry.pull_request, entry.head_commit
        if pull.closed or (group and group.parents[1] is not pull.head):
            _remove(caller, entry, "MANUAL")
            continue
        if entry.base_commit is not tips[pull.base_ref_name]:
            _build_group(caller, entry, tips[pull.base_ref_name])
        if entry.head_commit:
            tips[pull.base_ref_name] = entry.head_commit


def _build_group(caller: Caller, entry: MergeQueueEntry, base: git.Commit) -> None:
    pull = entry.pull_request
    _announce(caller, entry, "destroyed", reason="invalidated")
    entry.base_commit, entry.head_commit = base, None
    if (files := git.merged_files(base, pull.head)) is None:
        _remove(caller, entry, "MERGE_CONFLICT")
        return
    parents, message = [base, pull.head], merges.message(pull)
    entry.head_commit = caller.world.commit(pull.repo, parents, files, message, entry.enqueuer)
    _announce(caller, entry, "checks_requested")


def _remove(caller: Caller, entry: MergeQueueEntry, reason: str) -> None:
    entry.repo.queue.remove(entry)
    _announce(caller, entry, "destroyed", reason="merged" if reason == "MERGE" else "dequeued")
    spelt = IN_TIMELINES.get(reason, reason.lower())
    timeline.record(caller, entry.pull_request, "RemovedFromMergeQueueEvent", reason=spelt)
    emit_item(caller, entry.pull_request, "dequeued", reason=reason)


def _announce(caller: Caller, entry: MergeQueueEntry, action: str, **details: str) -> None:
    pull, base, head = entry.pull_request, entry.base_commit, entry.head_commit
    if base is None or head is None:
        return
    branch = pull.base_ref_name
    group = {
        "head_sha": head.sha,
        "head_ref": f"refs/heads/gh-readonly-queue/{branch}/pr-{pull.number}-{base.sha}",
        "base_sha": base.sha,
        "base_ref": f"refs/heads/{branch}",
        "head_commit": shapes.simple_commit(head),
    }
    emit(caller, f"merge_group.{action}", pull.repo, lambda: {"merge_group": group, **details})
