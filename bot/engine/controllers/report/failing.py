"""Items on which the App's own work keeps failing. Nothing else would tell anyone of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeGuard

from bot.engine.state.installation import Installation
from bot.engine.state.keys import FindingsKey, ItemKey, JobKey, Key, ReportKey
from bot.github import Priority
from bot.reading.repository import Repository
from contracts.report.findings import Finding
from contracts.requests.model import OPEN_REQUEST
from handlers.report.findings import keeps_failing


@contextmanager
def watched(installation: Installation, repo: Repository | None, key: Key) -> Iterator[None]:
    """Around the run of any key."""
    if repo is None or not (isinstance(key, ItemKey | FindingsKey) or _opens_a_request(key)):
        yield
        return
    before = repo.failures.of(key.number)
    try:
        yield
    except Exception as error:
        repo.failures.note(key.number, error, installation.gateway.now())
        raise
    else:
        failed = isinstance(key, ItemKey) and repo.failures.of(key.number)
        if failed and not _owes_a_request(installation, repo, key.number):
            repo.failures.clear(key.number)
    finally:
        if repo.failures.of(key.number) != before:
            installation.queue.add(ReportKey(repo.id), Priority.REPORT)


def _opens_a_request(key: Key) -> TypeGuard[JobKey]:
    return isinstance(key, JobKey) and key.job.topic == OPEN_REQUEST


def _owes_a_request(installation: Installation, repo: Repository, number: int) -> bool:
    jobs = filter(_opens_a_request, installation.queue.setbacks)
    return any((job.repo_id, job.number) == (repo.id, number) for job in jobs)


def findings(repo: Repository) -> list[Finding]:
    lasting = repo.failures.lasting(repo.policy.durations.grace)
    return [keeps_failing(repo.ref(number), failure.since) for number, failure in lasting.items()]
