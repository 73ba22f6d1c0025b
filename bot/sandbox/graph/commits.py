"""Git objects, and the checks on a commit."""

from bot.sandbox import git, listing
from bot.sandbox.access import Caller
from bot.sandbox.actions import checks, merges, pushes
from bot.sandbox.ci import CheckRun, CheckSuite, StatusContext
from bot.sandbox.errors import Json, found
from bot.sandbox.graph.fields import Revision, derive, resolves
from bot.sandbox.model import PullRequest, Repository

LARGEST_BLOB_TEXT = 512_000

derive(
    "Commit",
    oid=lambda it: it.commit.sha,
    abbreviatedOid=lambda it: it.commit.sha[:7],
    url=lambda it: f"{it.repo.url}/commit/{it.commit.sha}",
    message=lambda it: it.commit.message,
    messageHeadline=lambda it: it.commit.message.partition("\n")[0],
    messageBody=lambda it: it.commit.message.partition("\n")[2].strip(),
    committedDate=lambda it: it.commit.committed_at,
    authoredDate=lambda it: it.commit.authored.date,
    author=lambda it: it.commit.authored,
    authors=lambda it: [it.commit.authored],
    committer=lambda it: it.commit.committed,
    parents=lambda it: [Revision(it.repo, parent) for parent in it.commit.parents],
)
derive(
    "CheckRun CheckSuite",
    status=lambda it: it.status.upper(),
    conclusion=lambda it: it.conclusion and it.conclusion.upper(),
)
derive("GitActor", user=lambda it: it.account if it.account and it.account.kind == "User" else None)
derive("CheckRun", url=lambda run: f"{run.repo.url}/runs/{run.id}")
derive("WorkflowRun", workflow=lambda run: {"id": f"W_{run.repo.id}_{run.name}", "name": run.name})
derive("StatusContext", state=lambda status: status.state.upper())
derive("Tree", entries=lambda tree: _entries(tree["path"], tree["files"]))


@resolves("Repository", "defaultBranchRef")
def default_branch_ref(caller: Caller, repo: Repository) -> Json | None:
    return ref(caller, repo, repo.default_branch)


@resolves("PullRequest", "baseRef")
def base_ref(caller: Caller, pull: PullRequest) -> Json | None:
    return ref(caller, pull.repo, pull.base_ref_name)


@resolves("Repository", "ref")
def ref(caller: Caller, repo: Repository, qualified_name: str) -> Json | None:
    caller.must_read(repo, "contents")
    name = qualified_name.removeprefix("refs/heads/")
    tip = repo.branches.get(name)
    if tip is None:
        return None
    rules = [{"parameters": _parameters(rule)} for rule in merges.rules_for(repo, name)]
    named = {"__typename": "Ref", "id": f"REF_{repo.id}_{name}", "name": name}
    classic = repo.protected.get(name)
    return named | {
        "repo": repo,
        "prefix": "refs/heads/",
        "target": Revision(repo, tip),
        "rules": rules,
        "refUpdateRule": None if classic is None else {"requiredStatusCheckContexts": classic},
    }


@resolves("Ref", "associatedPullRequests")
def pulls_from(caller: Caller, branch: Json, states: list[str] | None = None) -> list[PullRequest]:
    repo: Repository = branch["repo"]
    caller.must_read(repo, "pull_requests")
    return [
        pull
        for pull in repo.pulls + (repo.parent.pulls if repo.parent else [])
        if (pull.head_repository, pull.head_ref_name) == (repo, branch["name"])
        and (not states or pull.state in states)
    ]


def _parameters(rule: Json) -> Json | None:
    if rule.get("type") != "required_status_checks":
        return None
    required = [
        {"context": check["context"], "integrationId": check.get("integration_id")}
        for check in rule.get("parameters", {}).get("required_status_checks", [])
    ]
    return {"__typename": "RequiredStatusChecksParameters", "requiredStatusChecks": required}


@resolves("Repository", "object")
def git_object(
    caller: Caller, repo: Repository, expression: str | None = None, oid: str | None = None
) -> Revision | Json | None:
    caller.must_read(repo, "contents")
    name, colon, path = str(oid or expression or "").partition(":")
    commit = pushes.resolve(repo, name)
    if commit is None:
        return _blob_by_id(repo, name)
    if not colon:
        return Revision(repo, commit)
    content = git.content_at(commit.files, path)
    return None if content is None else _object(path, content)


@resolves("Commit", "history")
def history(caller: Caller, revision: Revision, path: str | None = None) -> list[Revision]:
    caller.must_read(revision.repo, "contents")
    commits = git.history(revision.commit)
    return [
        Revision(revision.repo, each) for each in commits if not path or git.touches(each, path)
    ]


@resolves("Commit", "file")
def file(caller: Caller, revision: Revision, path: str) -> Json:
    caller.must_read(revision.repo, "contents")
    content = git.content_at(revision.commit.files, path)
    return _entry(path, found(content, f"Could not resolve file for path '{path}'."))


@resolves("Commit", "associatedPullRequests")
def associated_pull_requests(caller: Caller, revision: Revision) -> list[PullRequest]:
    caller.must_read(revision.repo, "pull_requests")
    return listing.pulls_with(revision.repo, revision.commit)


@resolves("Commit", "statusCheckRollup")
def status_check_rollup(caller: Caller, revision: Revision) -> Json | None:
    repo, commit = revision.repo, revision.commit
    runs, statuses = checks.latest_runs(repo, commit), checks.latest_statuses(repo, commit)
    if caller.world.faults.settings.superseded_runs:
        runs = [run for suite in repo.suites.get(commit.sha, []) for run in suite.runs]
    for scope, present in (("checks", runs), ("statuses", statuses)):
        if present:
            caller.must_read(repo, scope)
    contexts: list[CheckRun | StatusContext] = [*runs, *statuses]
    state = checks.combine([each.outcome for each in contexts]).upper()
    named = {"__typename": "StatusCheckRollup", "id": f"SCR_{repo.id}_{commit.sha}"}
    return named | {"state": state, "contexts": contexts} if contexts else None


@resolves("Commit", "checkSuites")
def check_suites(
    caller: Caller, revision: Revision, filter_by: Json | None = None
) -> list[CheckSuite]:
    caller.must_read(revision.repo, "checks")
    wanted = filter_by or {}
    return [
        suite
        for suite in revision.repo.suites.get(revision.commit.sha, [])
        if wanted.get("appId") in (None, suite.app.id)
        and wanted.get("checkName") in (None, *(run.name for run in suite.runs))
    ]


@resolves("CheckSuite", "checkRuns")
def check_runs(_: Caller, suite: CheckSuite, filter_by: Json | None = None) -> list[CheckRun]:
    wanted = filter_by or {}
    return [
        run
        for run in (suite.runs if wanted.get("checkType") == "ALL" else suite.latest)
        if wanted.get("appId") in (None, suite.app.id)
        and wanted.get("checkName") in (None, run.name)
    ]


def _object(path: str, content: str | git.Files) -> Json:
    oid = git.content_id(content)
    named = {"oid": oid, "abbreviatedOid": oid[:7]}
    if not isinstance(content, str):
        return named | {"__typename": "Tree", "path": path, "files": content}
    data, is_binary = content.encode(), "\0" in content
    return named | {
        "__typename": "Blob",
        "text": None if is_binary else data[:LARGEST_BLOB_TEXT].decode(errors="ignore"),
        "byteSize": len(data),
        "isBinary": is_binary,
        "isTruncated": len(data) > LARGEST_BLOB_TEXT,
    }


def _entry(path: str, content: str | git.Files) -> Json:
    target = _object(path, content)
    return {
        "name": path.rpartition("/")[2],
        "path": path,
        "type": target["__typename"].lower(),
        "oid": target["oid"],
        "size": target.get("byteSize", 0),
        "object": target,
    }


def _entries(folder: str, files: git.Files) -> list[Json]:
    prefix = f"{folder.rstrip('/')}/" if folder else ""
    return [_entry(prefix + name, content) for name, content in git.entries(files).items()]


def _blob_by_id(repo: Repository, oid: str) -> Json | None:
    texts = {text for commit in repo.commits.values() for text in commit.files.values()}
    return next((_object("", text) for text in texts if git.content_id(text) == oid), None)
