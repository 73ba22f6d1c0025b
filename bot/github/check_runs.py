"""Reading and writing the App's own check runs."""

from bot.github.http.documents import document
from bot.github.http.gateway import Gateway
from bot.github.http.pacing import Priority
from bot.github.nodes import AppIdentity, Node, nodes
from contracts.core.refs import Sha
from contracts.review.model import Check
from contracts.snapshot import CHECK_NAME, CheckRun, Snapshot


async def post(
    gateway: Gateway, repo: str, sha: Sha, check: Check, shown: CheckRun | None, priority: Priority
) -> CheckRun:
    """A run that has concluded cannot wait again, so a new one takes its place."""
    state = {"conclusion": check.conclusion} if check.conclusion else {"status": "in_progress"}
    run = state | {
        "external_id": check.external_id,
        "details_url": check.url,
        "output": {"title": check.title, "summary": check.summary},
    }
    if shown and shown.conclusion is None:
        written = await gateway.write(
            "PATCH",
            "/repos/{owner}/{repo}/check-runs/{check_run_id}",
            run,
            priority=priority,
            repo=repo,
            check_run_id=shown.id,
        )
    else:
        new = run | {"name": CHECK_NAME, "head_sha": sha}
        route = "/repos/{owner}/{repo}/check-runs"
        written = await gateway.write(
            "POST", route, new, priority=priority, creates=True, repo=repo
        )
    return CheckRun(written["id"], written["conclusion"], check.external_id)


async def runs_for(gateway: Gateway, snapshot: Snapshot, app: AppIdentity) -> list[Node]:
    """The App's runs on the head that were for this pull request, and not only for another."""
    runs = gateway.pages(
        "/repos/{owner}/{repo}/commits/{ref}/check-runs",
        key="check_runs",
        repo=snapshot.subject.ref.repo,
        ref=snapshot.head,
        check_name=CHECK_NAME,
        filter="all",
    )
    return [
        run
        async for run in runs
        if app.may_be_app({"__typename": "Bot", "login": (run["app"] or {}).get("slug", "")})
        and Check.was_for(run["external_id"] or "", snapshot.subject.ref.number)
    ]


async def open_pulls_at(gateway: Gateway, repo_id: str, sha: Sha) -> set[int]:
    data = await gateway.query(document("head"), {"repo": repo_id, "head": sha})
    pulls = nodes((data["repo"]["commit"] or {}).get("associatedPullRequests"))
    return {
        pull["number"]
        for pull in pulls
        if not pull["closed"] and (pull["headRefOid"], pull["repository"]["id"]) == (sha, repo_id)
    }
