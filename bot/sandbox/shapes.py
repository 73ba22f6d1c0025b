"""The JSON of REST replies and webhooks: a part of GitHub's fields, under GitHub's names."""

import zlib

from bot.sandbox import ci, git, model
from bot.sandbox.board import ProjectV2Item
from bot.sandbox.errors import Json

COPILOT = {"login": "Copilot", "id": 198982749}
GHOST_ID = 10137
REACTIONS = {
    "THUMBS_UP": "+1",
    "THUMBS_DOWN": "-1",
    "LAUGH": "laugh",
    "HOORAY": "hooray",
    "CONFUSED": "confused",
    "HEART": "heart",
    "ROCKET": "rocket",
    "EYES": "eyes",
}


def ids(node: model.Node) -> Json:
    return {"id": node.id, "node_id": node.node_id}


def dated(node: model.Node) -> Json:
    return ids(node) | {"created_at": node.created_at, "updated_at": node.updated_at}


def api_url(repo: model.Repository) -> str:
    return f"{repo.owner.site.url}/repos/{repo.name_with_owner}"


def association(account: model.Account, repo: model.Repository) -> str:
    """Every membership here is private, so even an admin shows as a mere contributor."""
    if account is repo.owner:
        return "OWNER"
    if account not in repo.collaborators:
        return "NONE"
    return "CONTRIBUTOR" if repo.owner.kind == "Organization" else "COLLABORATOR"


def user(account: model.Account) -> Json:
    if account.deleted:
        account = model.Account(id=GHOST_ID, site=account.site, login="ghost")
    shown_as = COPILOT if account.login == "copilot-swe-agent[bot]" else {}
    return ids(account) | {
        "login": account.login,
        "type": account.kind,
        "html_url": account.url,
        "site_admin": False,
        **shown_as,
    }


def organization(account: model.Account) -> Json:
    return ids(account) | {"login": account.login}


def team(team: model.Team) -> Json:
    return ids(team) | {"name": team.slug, "slug": team.slug}


def app(app: model.App) -> Json:
    return dated(app) | {
        "slug": app.slug,
        "name": app.name,
        "client_id": app.client_id,
        "owner": user(app.owner),
        "html_url": app.bot.url,
        "permissions": app.permissions,
        "events": app.events,
    }


def installation(installation: model.Installation) -> Json:
    account = installation.account
    return {
        "id": installation.id,
        "app_id": installation.app.id,
        "app_slug": installation.app.slug,
        "account": user(account),
        "target_id": account.id,
        "target_type": account.kind,
        "html_url": f"{account.site.url}/settings/installations/{installation.id}",
        "repository_selection": "selected",
        "permissions": installation.permissions,
        "events": installation.app.events,
        "created_at": installation.created_at,
        "updated_at": installation.updated_at,
        "suspended_at": installation.suspended_at,
    }


def repository_name(repo: model.Repository) -> Json:
    names = {"name": repo.name, "full_name": repo.name_with_owner}
    return ids(repo) | names | {"private": repo.is_private}


def repository(repo: model.Repository) -> Json:
    return {
        **dated(repo),
        **repository_name(repo),
        "owner": user(repo.owner),
        "url": api_url(repo),
        "html_url": repo.url,
        "clone_url": f"{repo.url}.git",
        "fork": repo.parent is not None,
        "archived": repo.is_archived,
        "disabled": False,
        "has_issues": repo.has_issues_enabled,
        "visibility": "private" if repo.is_private else "public",
        "default_branch": repo.default_branch,
    }


def label(label: model.Label) -> Json:
    looks = {"name": label.name, "color": label.color, "description": label.description}
    return ids(label) | looks | {"default": False}


def issue_type(kind: model.IssueType) -> Json:
    return ids(kind) | {"name": kind.name, "description": None}


def _authorship(writing: model.Writing) -> Json:
    standing = association(writing.author, writing.repo)
    return {"user": user(writing.author), "author_association": standing}


def _item(item: model.Item) -> Json:
    return {
        **dated(item),
        **_authorship(item),
        "number": item.number,
        "title": item.title,
        "body": item.body or None,
        "state": "closed" if item.closed else "open",
        "locked": item.locked,
        "html_url": item.url,
        "labels": [label(each) for each in item.labels],
        "assignees": [user(each) for each in item.assignees],
        "closed_at": item.closed_at,
    }


def issue(item: model.Item) -> Json:
    """Any item as the issues API shows it, pull requests too."""
    repo_url = api_url(item.repo)
    shape = _item(item) | {"url": f"{repo_url}/issues/{item.number}", "repository_url": repo_url}
    shape["comments"] = len(item.comments)
    if isinstance(item, model.Issue):
        shape["state_reason"] = item.state_reason and item.state_reason.lower()
        shape["type"] = item.issue_type and issue_type(item.issue_type)
    elif isinstance(item, model.PullRequest):
        links = {"url": f"{repo_url}/pulls/{item.number}", "html_url": item.url}
        shape |= {"draft": item.is_draft, "pull_request": links | {"merged_at": item.merged_at}}
    return shape


def listed_pull(pull: model.PullRequest) -> Json:
    return {
        **_item(pull),
        **requested_reviewers(pull, "requested_reviewers", "requested_teams"),
        "url": f"{api_url(pull.repo)}/pulls/{pull.number}",
        "draft": pull.is_draft,
        "head": _branch(pull.head_repository, pull.head_ref_name, pull.head),
        "base": _branch(pull.repo, pull.base_ref_name, pull.base),
        "auto_merge": pull.auto_merge_request and _auto_merge(pull.auto_merge_request),
        "merged_at": pull.merged_at,
        "merge_commit_sha": pull.merge_commit and pull.merge_commit.sha,
    }


def _auto_merge(request: model.AutoMergeRequest) -> Json:
    return {"enabled_by": user(request.enabled_by), "merge_method": request.merge_method.lower()}


def pull(pull: model.PullRequest) -> Json:
    return listed_pull(pull) | {
        "merged": pull.merged,
        "merged_by": pull.merged_by and user(pull.merged_by),
        "comments": len(pull.comments),
        "commits": len(git.between(pull.base, pull.head)),
        "changed_files": len(git.proposed(pull.base, pull.head)),
    }


def requested_reviewers(pull: model.PullRequest, users: str, teams: str) -> Json:
    return {
        users: [user(each) for each in pull.requested if isinstance(each, model.Account)],
        teams: [team(each) for each in pull.requested if isinstance(each, model.Team)],
    }


def _branch(repo: model.Repository, name: str, tip: git.Commit) -> Json:
    where = {"label": f"{repo.owner.login}:{name}", "ref": name, "sha": tip.sha}
    return where | {"user": user(repo.owner), "repo": repository(repo)}


def comment(comment: model.IssueComment) -> Json:
    return {
        **dated(comment),
        **_authorship(comment),
        "body": comment.body,
        "url": f"{api_url(comment.repo)}/issues/comments/{comment.id}",
        "html_url": comment.url,
        "issue_url": f"{api_url(comment.repo)}/issues/{comment.item.number}",
    }


def reaction(reaction: model.Reaction) -> Json:
    what = {"content": REACTIONS[reaction.content], "created_at": reaction.created_at}
    return ids(reaction) | what | {"user": user(reaction.user)}


def review(review: model.PullRequestReview) -> Json:
    return {
        **ids(review),
        **_authorship(review),
        "body": review.body,
        "state": review.state,
        "commit_id": review.commit and review.commit.sha,
        "html_url": review.url,
        "submitted_at": review.created_at,
    }


def line_comment(comment: model.PullRequestReviewComment) -> Json:
    review = comment.pull_request_review
    return {
        **dated(comment),
        **_authorship(comment),
        **({"in_reply_to_id": comment.reply_to.id} if comment.reply_to else {}),
        "pull_request_review_id": review.id,
        "commit_id": (review.commit or review.pull_request.head).sha,
        "path": comment.path,
        "line": comment.line,
        "body": comment.body,
        "html_url": comment.url,
    }


def signature(signer: model.Account | git.Signature) -> Json:
    name = signer.login if isinstance(signer, model.Account) else signer.name
    return {"name": name, "email": signer.email}


def commit(repo: model.Repository, commit: git.Commit) -> Json:
    signers = {"author": commit.authored, "committer": commit.committed}
    signed = {role: signature(each) | {"date": each.date} for role, each in signers.items()}
    return {
        "sha": commit.sha,
        "html_url": f"{repo.url}/commit/{commit.sha}",
        "commit": {"message": commit.message, **signed},
        **{role: each.account and user(each.account) for role, each in signers.items()},
        "parents": [{"sha": parent.sha} for parent in commit.parents],
    }


def simple_commit(commit: git.Commit) -> Json:
    return {
        "id": commit.sha,
        "tree_id": commit.tree,
        "message": commit.message,
        "timestamp": commit.committed_at,
        "author": signature(commit.authored),
        "committer": signature(commit.committed),
    }


def change(change: git.Change) -> Json:
    renamed = {"previous_filename": change.previous_path} if change.previous_path else {}
    is_text = "\0" not in change.before + change.after
    patched = {"patch": change.patch} if is_text and change.patch else {}
    return (renamed | patched) | {
        "sha": git.content_id(change.before if change.status == "removed" else change.after),
        "filename": change.path,
        "status": change.status,
        "additions": change.additions,
        "deletions": change.deletions,
        "changes": change.additions + change.deletions,
    }


def _pulls_headed_by(repo: model.Repository, commit: git.Commit) -> list[Json]:
    """Pull requests from forks are left out, as on GitHub."""
    home = {"repo": {"id": repo.id, "name": repo.name, "url": api_url(repo)}}
    return [
        {
            "id": each.id,
            "number": each.number,
            "url": f"{api_url(repo)}/pulls/{each.number}",
            "head": home | {"ref": each.head_ref_name, "sha": each.head.sha},
            "base": home | {"ref": each.base_ref_name, "sha": each.base.sha},
        }
        for each in repo.pulls
        if each.head is commit and each.head_repository is repo and not each.closed
    ]


def check_suite(suite: ci.CheckSuite) -> Json:
    branches = [name for name, tip in suite.repo.branches.items() if tip is suite.commit]
    return dated(suite) | {
        "head_sha": suite.commit.sha,
        "head_branch": branches[0] if branches else None,
        "status": suite.status,
        "conclusion": suite.conclusion,
        "app": app(suite.app),
        "pull_requests": _pulls_headed_by(suite.repo, suite.commit),
    }


def check_run(run: ci.CheckRun) -> Json:
    suite = run.check_suite
    return ids(run) | {
        "name": run.name,
        "head_sha": suite.commit.sha,
        "status": run.status,
        "conclusion": run.conclusion,
        "external_id": run.external_id,
        "details_url": run.details_url or suite.app.bot.url,
        "html_url": f"{run.repo.url}/runs/{run.id}",
        "started_at": run.started_at,
        "completed_at": run.completed_at,
        "output": {"title": run.title, "summary": run.summary, "text": run.text},
        "check_suite": {"id": suite.id},
        "app": app(suite.app),
        "pull_requests": _pulls_headed_by(run.repo, suite.commit),
    }


def status(status: ci.StatusContext) -> Json:
    return dated(status) | {
        "context": status.context,
        "state": status.state,
        "description": status.description,
        "target_url": status.target_url,
    }


def workflow_run(run: ci.WorkflowRun) -> Json:
    return dated(run) | {
        "name": run.name,
        "workflow_id": zlib.crc32(f"{run.repo.id} {run.name}".encode()),
        "run_attempt": 1,
        "head_repository": {key: repository(run.repo)[key] for key in ("id", "name", "full_name")},
        "head_branch": run.branch,
        "head_sha": run.commit.sha,
        "event": "push",
        "status": "completed" if run.conclusion else "in_progress",
        "conclusion": run.conclusion,
        "html_url": f"{run.repo.url}/actions/runs/{run.id}",
        "actor": user(run.actor),
        "pull_requests": _pulls_headed_by(run.repo, run.commit),
    }


def project_item(item: ProjectV2Item) -> Json:
    return dated(item) | {
        "project_node_id": item.project.node_id,
        "content_node_id": item.content.node_id,
        "content_type": item.content.typename,
        "creator": user(item.creator),
        "archived_at": item.updated_at if item.is_archived else None,
    }
