"""Opening a pull request, and keeping it in step with its branches."""

from bot.sandbox import git
from bot.sandbox.access import Caller
from bot.sandbox.actions import items, timeline, workflows
from bot.sandbox.errors import Invalid, Refusal
from bot.sandbox.events import emit_item
from bot.sandbox.model import PullRequest, Repository


def create(
    caller: Caller, repo: Repository, title: str, body: str, head: str, base: str, draft: bool
) -> PullRequest:
    caller.must_write(repo, "pull_requests", "read")
    items.validate(title, body)
    source, branch = _locate(caller, repo, head)
    pull = PullRequest(
        repo=repo,
        number=items.next_number(repo),
        author=caller.account,
        title=title,
        body=body,
        is_draft=draft,
        head_repository=source,
        head_ref_name=branch,
        head=_tip(source, branch, "head"),
        base_ref_name=base,
        base=_tip(repo, base, "base"),
    )
    _must_be_worth_opening(pull, base)
    caller.creates_content()
    repo.items[pull.number] = caller.world.add(pull)
    _list_commits(caller, pull, [])
    items.link_closed_issues(caller.world, pull)
    emit_item(caller, pull, "opened")
    _check_fork(caller, pull)
    return pull


def synchronize(caller: Caller, pull: PullRequest, tip: git.Commit, forced: bool) -> None:
    before = pull.head
    _catch_up(caller, pull, tip)
    if forced:
        commits = {"before_commit": before, "after_commit": tip}
        timeline.record(caller, pull, "HeadRefForcePushedEvent", **commits)
        carry_approvals(pull, before, tip)
    emit_item(caller, pull, "synchronize", before=before.sha, after=tip.sha)
    _check_fork(caller, pull)
    if not caller.may_write(pull.repo, "contents"):
        cancel_auto_merge(caller, pull, "Head branch was pushed to by a user without write access")


def cancel_auto_merge(caller: Caller, pull: PullRequest, reason: str) -> None:
    if pull.auto_merge_request:
        pull.auto_merge_request = None
        timeline.record(caller, pull, "AutoMergeDisabledEvent", reason=reason)
        emit_item(caller, pull, "auto_merge_disabled", reason=reason)


def carry_approvals(pull: PullRequest, before: git.Commit, after: git.Commit) -> None:
    """GitHub's habit: an approval comes to name a head that its reviewer never saw."""
    for review in pull.reviews:
        if review.state == "APPROVED" and review.commit is before:
            review.commit = after


def retarget(caller: Caller, pull: PullRequest, base: str) -> None:
    caller.must_manage(pull, "write")
    if base == pull.base_ref_name:
        return
    if pull.closed:
        reason = "Cannot change the base branch of a closed pull request."
        raise Invalid("PullRequest", "base", reason)
    _must_be_worth_opening(pull, base)
    previous, pull.base_ref_name = pull.base_ref_name, base
    changes = {"base": {"ref": {"from": previous}, "sha": {"from": pull.base.sha}}}
    _catch_up(caller, pull, pull.head)
    items.link_closed_issues(caller.world, pull)
    names = {"previous_ref_name": previous, "current_ref_name": base}
    timeline.record(caller, pull, "BaseRefChangedEvent", **names)
    emit_item(caller, pull, "edited", changes=changes)
    cancel_auto_merge(caller, pull, "Base branch was modified")


def reopen(caller: Caller, pull: PullRequest) -> None:
    caller.must_manage(pull)
    if not pull.closed:
        return
    tip = pull.head_repository.branches.get(pull.head_ref_name)
    if tip is None or pull.base_ref_name not in pull.repo.branches:
        raise Invalid("PullRequest", "state", "state cannot be changed. A branch has been deleted.")
    if pull.merged or pull.head not in git.history(tip):
        reason = "state cannot be changed. It is merged, or its branch was force-pushed."
        raise Invalid("PullRequest", "state", reason)
    _must_have_no_twin(pull, pull.base_ref_name)
    _catch_up(caller, pull, tip)
    items.reopen(caller, pull)


def set_draft(caller: Caller, pull: PullRequest, draft: bool) -> None:
    caller.must_manage(pull, "write")
    if pull.closed:
        raise Refusal(422, "Pull request is closed")
    if pull.is_draft != draft:
        pull.is_draft = draft
        timeline.record(caller, pull, "ConvertToDraftEvent" if draft else "ReadyForReviewEvent")
        emit_item(caller, pull, "converted_to_draft" if draft else "ready_for_review")
        cancel_auto_merge(caller, pull, "Pull request was converted to draft")


def _check_fork(caller: Caller, pull: PullRequest) -> None:
    """A push to a fork starts nothing in the parent until a pull request brings it there."""
    if pull.head_repository is not pull.repo:
        workflows.start(caller, pull.repo, pull.head_ref_name, pull.head)


def _catch_up(caller: Caller, pull: PullRequest, tip: git.Commit) -> None:
    listed = git.between(pull.base, pull.head)
    pull.head, pull.base = tip, pull.repo.branches[pull.base_ref_name]
    pull.updated_at = caller.now
    _list_commits(caller, pull, listed)


def _list_commits(caller: Caller, pull: PullRequest, listed: list[git.Commit]) -> None:
    """The timeline shows the commits that the pull request has now, and no others."""
    current = git.between(pull.base, pull.head)
    timeline.erase(pull, "commit", [commit for commit in listed if commit not in current])
    for commit in current:
        if commit not in listed:
            timeline.note(caller, pull, "PullRequestCommit", commit=commit)


def _locate(caller: Caller, repo: Repository, head: str) -> tuple[Repository, str]:
    owner, _, branch = head.rpartition(":")
    for source in [repo, *(fork for fork in caller.world.repos if fork.parent is repo)]:
        if owner.lower() in ("", source.owner.login.lower()):
            return source, branch
    raise Invalid("PullRequest", "head", f"{owner} has no fork of this repository", "invalid")


def _tip(repo: Repository, branch: str, field: str) -> git.Commit:
    if branch not in repo.branches:
        raise Invalid("PullRequest", field, f"There is no branch {branch}", "invalid")
    return repo.branches[branch]


def _must_be_worth_opening(pull: PullRequest, base: str) -> None:
    if not git.between(_tip(pull.repo, base, "base"), pull.head):
        raise Invalid("PullRequest", "base", f"No commits between {base} and {pull.head_ref_name}")
    _must_have_no_twin(pull, base)


def _must_have_no_twin(pull: PullRequest, base: str) -> None:
    ends = (pull.head_repository, pull.head_ref_name, base)
    for other in pull.repo.pulls:
        if (other.head_repository, other.head_ref_name, other.base_ref_name) != ends:
            continue
        if other is not pull and not other.closed:
            head = f"{pull.head_repository.owner.login}:{pull.head_ref_name}"
            raise Invalid("PullRequest", "head", f"A pull request already exists for {head}.")
