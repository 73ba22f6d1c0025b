"""Running a key: its controller, with the logs and metrics around it."""

from collections.abc import Awaitable, Callable
from typing import Any

import structlog
from pydantic import JsonValue

from bot.engine.controllers import checks, conflicts
from bot.engine.controllers.answers import forward_answer
from bot.engine.controllers.board.reconcile import keep_board, locate
from bot.engine.controllers.decisions import open_decisions
from bot.engine.controllers.interruptions.reconcile import tell_by_channel, tell_people
from bot.engine.controllers.item import reconcile
from bot.engine.controllers.notifications import notify
from bot.engine.controllers.report import failing
from bot.engine.controllers.report.reconcile import update_report
from bot.engine.controllers.requests import find_or_open_request
from bot.engine.controllers.signals.failed_runs import follow_runs
from bot.engine.controllers.sweep import discover, sweep
from bot.engine.controllers.webhooks import look_up_sender
from bot.engine.metrics import PASS_SECONDS
from bot.engine.state.installation import Installation
from bot.engine.state.keys import (
    BaseKey,
    BoardKey,
    ChannelKey,
    DecisionsKey,
    DiscoverKey,
    FindingsKey,
    HeadKey,
    ItemKey,
    JobKey,
    Key,
    LocateKey,
    RepoKey,
    ReportKey,
    RunsKey,
    SenderKey,
    SweepKey,
    TellKey,
)
from bot.github import Deferred, GitHubError, Priority
from bot.github.http.budget import for_outsiders
from bot.reading.repository import Repository
from bot.workqueue.queue import Later
from contracts.core.refs import ItemRef
from contracts.notifications.model import FORWARD_ANSWER, NOTIFY
from contracts.requests.model import FIND_REQUEST, OPEN_REQUEST
from contracts.workflow.effects import Job
from contracts.workflow.events import Relayed

JobRunner = Callable[[Installation, Repository, ItemRef, Job], Awaitable[dict[str, JsonValue]]]
"""Does a job, harmlessly if it was done before, and returns the data of its result."""

JOBS: dict[str, JobRunner] = {
    OPEN_REQUEST: find_or_open_request,
    FIND_REQUEST: find_or_open_request,
    NOTIFY: notify,
    FORWARD_ANSWER: forward_answer,
}

_PUBLISHED_AS: dict[type[Key], str] = {JobKey: "errand", FindingsKey: "review"}
"""The values of the metric label `work` that are not their key's name."""

log = structlog.get_logger()


async def run(installation: Installation, key: Key) -> None:
    repo = installation.repos.get(key.repo_id) if isinstance(key, RepoKey) else None
    if isinstance(key, RepoKey) and (
        repo is None or installation.writes_only_in not in (None, repo.id)
    ):
        return
    for_outsiders.set(installation.queue.running.get(key) == Priority.OUTSIDER)
    structlog.contextvars.clear_contextvars()
    structlog.contextvars.bind_contextvars(**_log_context(installation, repo, key))
    try:
        work = (
            _IN_REPOSITORY[type(key)](installation, repo, key)
            if repo
            else _OWN[type(key)](installation, key)
        )
        with PASS_SECONDS.labels(_kind_of(key)).time(), failing.watched(installation, repo, key):
            await work
    except (Later, Deferred) as wait:
        log.info("put off", reason=str(wait))
        raise
    except GitHubError as error:
        log.warning("failed", reason=str(error))
        raise
    except Exception:
        log.exception("failed")
        raise


def subject_of(installation: Installation, key: Key) -> str:
    """What a key is about, in a person's words."""
    repo = installation.repos.get(getattr(key, "repo_id", None) or getattr(key, "only", None) or 0)
    if repo is None:
        return f"installation {installation.id}"
    return str(repo.ref(key.number)) if hasattr(key, "number") else repo.name


def _kind_of(key: Key) -> str:
    return _PUBLISHED_AS.get(type(key)) or type(key).__name__.removesuffix("Key").lower()


def _log_context(installation: Installation, repo: Repository | None, key: Key) -> dict[str, Any]:
    context: dict[str, Any] = {"installation": installation.id, "work": _kind_of(key)}
    if repo:
        context["item" if hasattr(key, "number") else "repo"] = subject_of(installation, key)
    if (hinted := installation.hints.get(key)) and hinted.deliveries:
        context["delivery"], hinted.deliveries = ",".join(hinted.deliveries), []
    return context


async def _update_findings(installation: Installation, repo: Repository, key: FindingsKey) -> None:
    installation.update_findings(repo, repo.ref(key.number))


async def _job(installation: Installation, repo: Repository, key: JobKey) -> None:
    ref, job = repo.ref(key.number), key.job
    # A topic that only a later release knows stays owed.
    if job.topic in JOBS and (ref, job.id) not in installation.jobs_done:
        data = await JOBS[job.topic](installation, repo, ref, job)
        installation.jobs_done[ref, job.id] = Relayed(
            kind="relay", id=job.id, at=installation.gateway.now(), topic=job.topic, data=data
        )
        # A result that waited for budget could be forgotten, and its job run again.
        priority = min(installation.queue.running[key], Priority.WAKE)
        installation.queue.add(ItemKey(repo.id, ref.number), priority, even_if_held=True)


_OWN: dict[type[Key], Callable[[Installation, Any], Awaitable[None]]] = {
    ChannelKey: tell_by_channel,
    TellKey: tell_people,
    DiscoverKey: discover,
    LocateKey: locate,
    SweepKey: sweep,
}
_IN_REPOSITORY: dict[type[Key], Callable[[Installation, Repository, Any], Awaitable[None]]] = {
    BaseKey: conflicts.find_conflicts,
    BoardKey: keep_board,
    ItemKey: reconcile,
    HeadKey: checks.write_check,
    FindingsKey: _update_findings,
    SenderKey: look_up_sender,
    RunsKey: follow_runs,
    DecisionsKey: open_decisions,
    JobKey: _job,
    ReportKey: update_report,
}
