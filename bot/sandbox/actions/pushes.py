"""Moving a branch, and all that follows from it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from bot.sandbox import git, shapes
from bot.sandbox.access import Caller
from bot.sandbox.actions import checks, items, pulls, timeline, workflows
from bot.sandbox.errors import Json, Refusal
from bot.sandbox.events import emit
from bot.sandbox.model import Activity, PullRequest, Repository

NO_COMMIT = "0" * 40
NOT_A_REF = re.compile(r"[\0- \x7f~^:?*[\\\ud800-\udfff]|\.\.|@\{|(^|/)([./]|$)|\.lock(/|$)|\.$")
"""What `git check-ref-format` refuses."""


def resolve(repo: Repository, ref: str) -> git.Commit | None:
    """A branch, HEAD, or a SHA that may be abbreviated."""
    name = ref.removeprefix("refs/").removeprefix("heads/")
    if commit := repo.branches.get(repo.default_branch if ref == "HEAD" else name):
        return commit
    if ref in repo.commits or len(ref) < 4:
        return repo.commits.get(ref)
    matches = [commit for sha, commit in repo.commits.items() if sha.startswith(ref.lower())]
    return matches[0] if len(matches) == 1 else None


def must_be_new_name(repo: Repository, branch: str) -> None:
    if NOT_A_REF.search(branch):
        raise Refusal(422, f"{branch!r} is not a valid branch name")
    for other in repo.branches:
        if f"{other}/".startswith(f"{branch}/") or branch.startswith(f"{other}/"):
            raise Refusal(422, f"The branch {other} exists, so {branch} cannot be made")


@contextmanager
def taking_time(caller: Caller) -> Iterator[None]:
    """Nothing else shares a push's second."""
    caller.world.clock.advance(1)
    yield
    caller.world.clock.advance(1)


def move(
    caller: Caller, repo: Repository, branch: str, tip: git.Commit, kind: str = "push"
) -> None:
    before = repo.branches.get(branch)
    if before is tip:
        return
    forced = before is not None and before not in git.history(tip)
    arrived = git.between(before or repo.branches[repo.default_branch], tip)
    repo.branches[branch] = tip
    activity = Activity(
        kind="force_push" if forced else kind if before else "branch_creation",
        branch=branch,
        before=before.sha if before else NO_COMMIT,
        after=tip.sha,
        actor=caller.account,
    )
    repo.activity.append(caller.world.add(activity))
    emit(caller, "push", repo, lambda: _payload(repo, activity, arrived))
    _update_pulls(caller, repo, branch, forced)
    if branch == repo.default_branch:
        _close_by_messages(caller, repo, arrived)
    checks.request_suites(caller, repo, tip)
    workflows.start(caller, repo, branch, tip)


def delete(caller: Caller, repo: Repository, branch: str) -> None:
    """The open pull requests from the branch, and those into it, close."""
    before = repo.branches.pop(branch).sha
    activity = Activity(
        kind="branch_deletion", branch=branch, before=before, after=NO_COMMIT, actor=caller.account
    )
    repo.activity.append(caller.world.add(activity))
    emit(caller, "push", repo, lambda: _payload(repo, activity, []))
    for pull in _open_pulls(repo):
        ends = (pull.head_repository, pull.head_ref_name), (pull.repo, pull.base_ref_name)
        if (repo, branch) in ends:
            items.mark_closed(caller, pull)


def mark_merged(caller: Caller, pull: PullRequest, commit: git.Commit) -> None:
    pull.merged_at, pull.merged_by, pull.merge_commit = caller.now, caller.account, commit
    timeline.record(caller, pull, "MergedEvent", commit=commit, merge_ref_name=pull.base_ref_name)
    items.mark_closed(caller, pull)
    for issue in pull.closes:
        items.mark_closed(caller, issue, closer=pull)


def _open_pulls(repo: Repository) -> list[PullRequest]:
    """Those that a branch of this repository may belong to."""
    known = repo.pulls + (repo.parent.pulls if repo.parent else [])
    return [pull for pull in known if not pull.closed]


def _update_pulls(caller: Caller, repo: Repository, branch: str, forced: bool) -> None:
    tip = repo.branches[branch]
    reachable = set(git.history(tip))
    for pull in _open_pulls(repo):
        if (pull.head_repository, pull.head_ref_name) == (repo, branch):
            pulls.synchronize(caller, pull, tip, forced)
        elif (pull.repo, pull.base_ref_name) == (repo, branch) and pull.head in reachable:
            mark_merged(caller, pull, tip)


def _close_by_messages(caller: Caller, repo: Repository, commits: list[git.Commit]) -> None:
    for commit in commits:
        for issue in items.closed_by_keywords(caller.world, repo, commit.message):
            items.mark_closed(caller, issue, closer=commit)


def _payload(repo: Repository, activity: Activity, arrived: list[git.Commit]) -> Json:
    return {
        "ref": f"refs/heads/{activity.branch}",
        "before": activity.before,
        "after": activity.after,
        "created": activity.kind == "branch_creation",
        "deleted": activity.after == NO_COMMIT,
        "forced": activity.kind == "force_push",
        "commits": [_pushed(commit) for commit in arrived],
        "head_commit": _pushed(tip) if (tip := repo.commits.get(activity.after)) else None,
        "pusher": shapes.signature(activity.actor),
    }


def _pushed(commit: git.Commit) -> Json:
    old, new = commit.parents[0].files if commit.parents else {}, commit.files
    return shapes.simple_commit(commit) | {
        "added": sorted(new.keys() - old.keys()),
        "removed": sorted(old.keys() - new.keys()),
        "modified": sorted(path for path in new.keys() & old.keys() if new[path] != old[path]),
    }
