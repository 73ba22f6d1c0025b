"""Failed workflow runs on the default branch as signals, where the policy asks.

Only a workflow's latest verdict counts, so lost and reordered webhooks change nothing.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from bot.engine.controllers.signals.intake import Intake
from bot.engine.state.installation import Installation
from bot.engine.state.keys import RunsKey
from bot.engine.state.signal_index import SignalIndex
from bot.github import NotFound
from bot.github.nodes import Node, instant
from bot.reading.repository import Repository
from contracts.core.refs import short
from contracts.signals.model import Incoming

SOURCE = "github-actions"
FAILURES = ("failure", "timed_out", "startup_failure")
RECENT = timedelta(days=7)


async def follow_runs(installation: Installation, repo: Repository, key: RunsKey) -> None:
    if not (repo.policy.signals.failed_runs and repo.default_branch and repo.has_issues):
        return
    index = installation.signal_indexes[repo.id]
    async with index.lock:
        runs = [
            run for run in await _runs(installation, repo, key) if _counts(run, installation, repo)
        ]
        runs.sort(key=lambda run: (run["id"], run["run_attempt"]))
        latest = {run["workflow_id"]: run for run in runs}
        if not latest:
            return
        await index.catch_up(repo)
        signals = [signal for run in latest.values() for signal in _signals(run, repo, index)]
        with index.expecting(signals):
            await Intake(installation, repo).take(signals)


async def _runs(installation: Installation, repo: Repository, key: RunsKey) -> list[Node]:
    only = {"branch": repo.default_branch, "status": "completed", "per_page": 100}
    route = "/repos/{owner}/{repo}/actions/runs"
    listed = await installation.gateway.get(route, repo=repo.name, **only)
    runs: list[Node] = listed["workflow_runs"]
    if key.announced:
        with suppress(NotFound):  # The list may lag behind the webhook.
            one = "/repos/{owner}/{repo}/actions/runs/{run_id}"
            runs.append(await installation.gateway.get(one, repo=repo.name, run_id=key.announced))
    return runs


def _counts(run: Node, installation: Installation, repo: Repository) -> bool:
    wanted, ended_at = repo.policy.signals.failed_runs, instant(run["updated_at"])
    names = {name.casefold() for name in wanted} if isinstance(wanted, tuple) else None
    return (
        run["conclusion"] in ("success", *FAILURES)
        and (names is None or (run["name"] or "").casefold() in names)
        # A fork's branch can have the default branch's name.
        and (run["head_repository"] or {}).get("id") == repo.id
        and installation.gateway.now() - ended_at < RECENT
        and ended_at >= (installation.app.installed_at or ended_at)
    )


def _signals(run: Node, repo: Repository, index: SignalIndex) -> Iterator[Incoming]:
    group = f"workflow {run['workflow_id']}"
    common = {"repo": repo.name, "source": SOURCE, "group": group, "url": run["html_url"]}
    place = f"on {repo.default_branch} at {short(run['head_sha'])}"
    if run["conclusion"] in FAILURES:
        id = f"run {run['id']}, attempt {run['run_attempt']}"
        yield Incoming(id=id, title=f"{run['name']} failed {place}", **common)
    elif issue := index.latest_in(SOURCE, group):
        for id in sorted(issue.firing):
            yield Incoming(
                id=id, title=f"{run['name']} passed {place}", status="resolved", **common
            )
