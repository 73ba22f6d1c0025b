"""Merging, and the branch rules that stand in its way."""

from fnmatch import fnmatchcase

from bot.sandbox import git
from bot.sandbox.access import Caller, has_role
from bot.sandbox.actions import checks, pulls, pushes
from bot.sandbox.errors import Json, Refusal
from bot.sandbox.model import PullRequest, Repository, Ruleset


def rulesets_for(repo: Repository, branch: str) -> list[Ruleset]:
    aliases = {"~ALL": "*", "~DEFAULT_BRANCH": repo.default_branch}

    def is_among(patterns: list[str]) -> bool:
        spelt = (aliases.get(each, each).removeprefix("refs/heads/") for each in patterns)
        return any(fnmatchcase(branch, pattern) for pattern in spelt)

    return [it for it in repo.rulesets if is_among(it.branches) and not is_among(it.excluded)]


def rules_for(repo: Repository, branch: str) -> list[Json]:
    return [rule for ruleset in rulesets_for(repo, branch) for rule in ruleset.rules]


def has_queue(pull: PullRequest) -> bool:
    return bool(_parameters(pull.repo, pull.base_ref_name, "merge_queue"))


def may_bypass(caller: Caller, repo: Repository, branch: str) -> bool:
    is_open_to_admins = all(each.admins_bypass for each in rulesets_for(repo, branch))
    return is_open_to_admins and has_role(caller.account, repo, "admin")


def required_checks(pull: PullRequest, commit: git.Commit) -> dict[str, str]:
    """How each check that the base branch requires stands on a commit."""
    return _required(pull.repo, pull.base_ref_name, commit)


def unmet_checks(repo: Repository, branch: str, commit: git.Commit) -> list[str]:
    return [
        f'Required status check "{name}" is {"failing" if outcome == "failure" else "expected"}.'
        for name, outcome in _required(repo, branch, commit).items()
        if outcome != "success"
    ]


def violations(pull: PullRequest) -> list[str]:
    unmet = unmet_checks(pull.repo, pull.base_ref_name, pull.head)
    for rule in _parameters(pull.repo, pull.base_ref_name, "pull_request"):
        if _approvals(pull) < (needed := rule.get("required_approving_review_count", 0)):
            unmet.append(f"At least {needed} approving review is required.")
    return unmet


def must_be_mergeable(caller: Caller, pull: PullRequest, expected_head: str | None) -> git.Files:
    caller.must_write(pull.repo, "contents")
    files = git.merged_files(pull.base_tip, pull.head)
    if pull.closed or files is None:
        raise Refusal(405, "Pull Request is not mergeable")
    if pull.is_draft:
        raise Refusal(405, "Pull Request is still a draft")
    if expected_head not in (None, pull.head.sha):
        raise Refusal(409, "Head branch was modified. Review and try the merge again.")
    return files


def merge(caller: Caller, pull: PullRequest, method: str, expected_head: str | None) -> git.Commit:
    files = must_be_mergeable(caller, pull, expected_head)
    _must_obey_rules(caller, pull)
    base = pull.base_tip
    parents = [base, pull.head] if method == "merge" else [base]
    with pushes.taking_time(caller):
        commit = caller.world.commit(pull.repo, parents, files, message(pull), caller.account)
        land(caller, pull, commit, "pr_merge")
    return commit


def message(pull: PullRequest) -> str:
    return f"Merge pull request #{pull.number} from {pull.head_ref_name}\n\n{pull.title}"


def land(caller: Caller, pull: PullRequest, commit: git.Commit, kind: str) -> None:
    pushes.mark_merged(caller, pull, commit)
    pushes.move(caller, pull.repo, pull.base_ref_name, commit, kind)


def update_branch(caller: Caller, pull: PullRequest, expected_head: str | None) -> None:
    caller.must_write(pull.repo, "contents")
    base, head = pull.base_tip, pull.head
    if expected_head not in (None, head.sha):
        raise Refusal(422, "expected head sha didn't match current head ref.")
    if pull.closed or base in git.history(head):
        raise Refusal(422, "There are no new commits on the base branch.")
    if (files := git.merged_files(head, base)) is None:
        raise Refusal(422, "merge conflict between base and head")
    title = f"Merge branch '{pull.base_ref_name}' into {pull.head_ref_name}"
    with pushes.taking_time(caller):
        commit = caller.world.commit(pull.repo, [head, base], files, title, caller.account)
        pulls.carry_approvals(pull, head, commit)
        pushes.move(caller, pull.head_repository, pull.head_ref_name, commit)


def _must_obey_rules(caller: Caller, pull: PullRequest) -> None:
    if may_bypass(caller, pull.repo, pull.base_ref_name):
        return
    unmet = violations(pull)
    if has_queue(pull):
        unmet.append("Changes must be made through the merge queue")
    if unmet:
        raise Refusal(405, "\n\n".join(["Repository rule violations found", *unmet]))


def _required(repo: Repository, branch: str, commit: git.Commit) -> dict[str, str]:
    classic = repo.protected.get(branch, [])
    return {name: _outcome(repo, commit, name, None) for name in classic} | {
        check["context"]: _outcome(repo, commit, check["context"], check.get("integration_id"))
        for rule in _parameters(repo, branch, "required_status_checks")
        for check in rule.get("required_status_checks", [])
    }


def _parameters(repo: Repository, branch: str, kind: str) -> list[Json]:
    rules = rules_for(repo, branch)
    return [rule.get("parameters", {}) for rule in rules if rule.get("type") == kind]


def _outcome(repo: Repository, commit: git.Commit, name: str, app_id: int | None) -> str:
    """A status of the same name must pass too, but cannot stand in for a pinned App."""
    runs = [
        run.outcome
        for run in checks.latest_runs(repo, commit)
        if run.name == name and app_id in (None, run.check_suite.app.id)
    ]
    statuses = [one.outcome for one in checks.latest_statuses(repo, commit) if one.context == name]
    is_reported = runs or (statuses and app_id is None)
    return checks.combine(runs + statuses) if is_reported else "pending"


def _approvals(pull: PullRequest) -> int:
    stances = {each.author: each.state for each in pull.reviews if each.state != "COMMENTED"}
    approvers = [author for author, state in stances.items() if state == "APPROVED"]
    return sum(has_role(author, pull.repo, "write") for author in approvers)
