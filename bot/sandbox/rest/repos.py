"""Repositories: their settings, people, rules and git data."""

import base64
from collections.abc import Iterator
from typing import Literal

from bot.sandbox import git, shapes
from bot.sandbox.access import has_role, role_of
from bot.sandbox.actions import checks, hosting, pushes
from bot.sandbox.ci import WorkflowRun
from bot.sandbox.errors import Json, Refusal, found
from bot.sandbox.model import Account, Activity, Repository
from bot.sandbox.routing import Call, Reply, Routes

ROLE_FOR = {
    "pull": "read",
    "triage": "triage",
    "push": "write",
    "maintain": "maintain",
    "admin": "admin",
}
LEGACY_PERMISSION = {"triage": "read", "maintain": "write"}
MOST_COMPARED_FILES = 300
MOST_TREE_ENTRIES = 100_000

routes = Routes()


@routes.on("GET /repos/{owner}/{repo}")
def get_repo(call: Call) -> Json:
    return shapes.repository(call.repo) | {"permissions": _rights(call.caller.account, call.repo)}


@routes.on("PATCH /repos/{owner}/{repo}")
def update_repo(
    call: Call,
    name: str | None = None,
    archived: bool | None = None,
    private: bool | None = None,
    has_issues: bool | None = None,
) -> Json:
    repo, caller = call.repo, call.caller
    if archived is False and repo.is_archived and caller.may_write(repo, "administration", "admin"):
        hosting.set_archived(caller, repo, False)
    caller.must_write(repo, "administration", "admin")
    if name is not None and name != repo.name:
        hosting.rename(caller, repo, name)
    if private is not None and private != repo.is_private:
        hosting.set_private(caller, repo, private)
    if has_issues is not None:
        repo.has_issues_enabled = has_issues
    if archived:
        hosting.set_archived(caller, repo, True)
    return shapes.repository(repo)


@routes.on("GET /repos/{owner}/{repo}/collaborators")
def list_collaborators(
    call: Call, permission: Literal["pull", "triage", "push", "maintain", "admin"] = "pull"
) -> list[Json]:
    _must_see_collaborators(call)
    people = [
        each for each in call.repo.collaborators if has_role(each, call.repo, ROLE_FOR[permission])
    ]
    return call.page(people, lambda account: _collaborator(account, call.repo))


@routes.on("GET /repos/{owner}/{repo}/collaborators/{username}/permission")
def get_permission(call: Call, username: str) -> Json:
    _must_see_collaborators(call)
    account = call.world.account(username)
    if account.kind == "Organization":
        raise Refusal(404, f"{username} is not a user")
    role = role_of(account, call.repo)
    return {
        "permission": LEGACY_PERMISSION.get(role, role),
        "role_name": "" if role == "none" else role,
        "user": _collaborator(account, call.repo),
    }


@routes.on("GET /repos/{owner}/{repo}/git/trees/{tree_sha}", scope="contents")
def get_tree(call: Call, tree_sha: str, recursive: str | None = None) -> Json:
    files = found(pushes.resolve(call.repo, tree_sha)).files
    listed = list(_tree_entries(files, recursive is not None))
    is_cut = len(listed) > MOST_TREE_ENTRIES
    return {"sha": git.content_id(files), "tree": listed[:MOST_TREE_ENTRIES], "truncated": is_cut}


@routes.on("DELETE /repos/{owner}/{repo}/git/refs/{ref}", 204)
def delete_branch(call: Call, ref: str) -> None:
    call.caller.must_write(call.repo, "contents")
    branch = ref.removeprefix("heads/")
    if branch == ref or branch not in call.repo.branches:
        raise Refusal(422, "Reference does not exist")
    if branch == call.repo.default_branch:
        raise Refusal(422, "Cannot delete the default branch")
    pushes.delete(call.caller, call.repo, branch)


@routes.on("GET /repos/{owner}/{repo}/commits/{ref}", scope="contents")
def get_commit(call: Call, ref: str) -> Json:
    commit = commit_at(call, ref)
    changes = git.diff(commit.parents[0].files if commit.parents else {}, commit.files)
    return shapes.commit(call.repo, commit) | {"files": [shapes.change(each) for each in changes]}


@routes.on("GET /repos/{owner}/{repo}/compare/{basehead}", scope="contents")
def compare(call: Call, basehead: str) -> Json:
    start, _, end = basehead.partition("...")
    base, head = found(pushes.resolve(call.repo, start)), found(pushes.resolve(call.repo, end))
    ahead, behind = git.between(base, head), git.between(head, base)
    status = ("identical", "ahead", "behind", "diverged")[bool(ahead) + 2 * bool(behind)]
    return {
        "status": status,
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "base_commit": shapes.commit(call.repo, base),
        "merge_base_commit": shapes.commit(call.repo, found(git.merge_base(base, head))),
        "commits": [shapes.commit(call.repo, commit) for commit in ahead],
        "files": [shapes.change(each) for each in git.proposed(base, head)[:MOST_COMPARED_FILES]],
    }


@routes.on("GET /repos/{owner}/{repo}/contents/{path}", scope="contents")
def get_content(call: Call, path: str, ref: str = "HEAD") -> Json | list[Json] | Reply:
    commit = found(pushes.resolve(call.repo, ref), f"No commit found for the ref {ref}")
    content = found(git.content_at(commit.files, path))
    if not isinstance(content, str):
        inside = git.entries(content).items()
        return [_entry(f"{path.rstrip('/')}/{name}".lstrip("/"), each) for name, each in inside]
    if ".raw" in call.accept:
        return Reply(content, content_type="text/plain")
    encoded = base64.encodebytes(content.encode()).decode()
    return _entry(path, content) | {"encoding": "base64", "content": encoded}


@routes.on("GET /repos/{owner}/{repo}/activity", scope="contents")
def list_activity(
    call: Call,
    ref: str | None = None,
    activity_type: str | None = None,
    direction: Literal["asc", "desc"] = "desc",
) -> list[Json]:
    branch = ref and ref.removeprefix("refs/heads/")
    chosen = [
        each
        for each in call.repo.activity
        if branch in (None, each.branch) and activity_type in (None, each.kind)
    ]
    return call.page(chosen if direction == "asc" else chosen[::-1], _activity)


@routes.on("GET /repos/{owner}/{repo}/actions/runs", scope="actions")
def list_workflow_runs(call: Call, branch: str | None = None, status: str | None = None) -> Json:
    chosen = [
        run
        for run in reversed(call.world.nodes.values())
        if isinstance(run, WorkflowRun)
        and run.repo is call.repo
        and branch in (None, run.branch)
        and status in (None, run.conclusion, "completed" if run.conclusion else "in_progress")
    ]
    runs = call.page(call.world.listed(chosen), shapes.workflow_run)
    return {"total_count": len(chosen), "workflow_runs": runs}


@routes.on("GET /repos/{owner}/{repo}/actions/runs/{run_id}", scope="actions")
def get_workflow_run(call: Call, run_id: int) -> Json:
    return shapes.workflow_run(_run(call, run_id)) | {"repository": shapes.repository(call.repo)}


@routes.on("POST /repos/{owner}/{repo}/actions/runs/{run_id}/approve", 201)
def approve_workflow_run(call: Call, run_id: int) -> Json:
    checks.approve(call.caller, _run(call, run_id))
    return {}


def _run(call: Call, number: int) -> WorkflowRun:
    run = call.world.by_id(WorkflowRun, number)
    return found(run if run and run.repo is call.repo else None)


def commit_at(call: Call, ref: str) -> git.Commit:
    if commit := pushes.resolve(call.repo, ref):
        return commit
    raise Refusal(422, f"No commit found for SHA: {ref}")


def _must_see_collaborators(call: Call) -> None:
    caller, repo = call.caller, call.repo
    if caller.token and not caller.is_installed_on(repo):
        raise caller.forbidden()
    if not caller.token and not caller.may_write(repo, "metadata"):
        raise Refusal(403, "Must have push access to view repository collaborators.")


def _rights(account: Account, repo: Repository) -> dict[str, bool]:
    return {right: has_role(account, repo, role) for right, role in ROLE_FOR.items()}


def _collaborator(account: Account, repo: Repository) -> Json:
    standing = {"role_name": role_of(account, repo), "permissions": _rights(account, repo)}
    return shapes.user(account) | standing


def _entry(path: str, content: str | git.Files) -> Json:
    return {
        "type": "file" if isinstance(content, str) else "dir",
        "name": path.rpartition("/")[2],
        "path": path,
        "sha": git.content_id(content),
        "size": len(content.encode()) if isinstance(content, str) else 0,
    }


def _tree_entries(files: git.Files, recursive: bool, folder: str = "") -> Iterator[Json]:
    for name, content in git.entries(files).items():
        mode, kind = ("100644", "blob") if isinstance(content, str) else ("040000", "tree")
        yield {"path": folder + name, "mode": mode, "type": kind, "sha": git.content_id(content)}
        if recursive and not isinstance(content, str):
            yield from _tree_entries(content, recursive, f"{folder}{name}/")


def _activity(activity: Activity) -> Json:
    return shapes.ids(activity) | {
        "before": activity.before,
        "after": activity.after,
        "ref": f"refs/heads/{activity.branch}",
        "timestamp": activity.created_at,
        "activity_type": activity.kind,
        "actor": shapes.user(activity.actor),
    }
