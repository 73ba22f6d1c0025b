"""Items on which the App's own work keeps failing. Nothing else would tell anyone of them."""

from collections.abc import Iterator
from contextlib import contextmanager

from bot.engine.state.installation import Installation
from bot.engine.state.keys import FindingsKey, ItemKey, Key, ReportKey
from bot.github import Priority
from bot.reading.repository import Repository
from contracts.report.findings import Finding
from handlers.report.findings import keeps_failing


@contextmanager
def watched(installation: Installation, repo: Repository | None, key: Key) -> Iterator[None]:
    """Around the run of any key."""
    if repo is None or not isinstance(key, ItemKey | FindingsKey):
        yield
        return
    before = repo.failures.of(key.number)
    try:
        yield
    except Exception as error:
        repo.failures.note(key.number, error, installation.gateway.now())
        raise
    else:
        if isinstance(key, ItemKey):
            repo.failures.clear(key.number)
    finally:
        if repo.failures.of(key.number) != before:
            installation.queue.add(ReportKey(repo.id), Priority.REPORT)


def findings(repo: Repository) -> list[Finding]:
    lasting = repo.failures.lasting(repo.policy.durations.grace)
    return [keeps_failing(repo.ref(number), failure.since) for number, failure in lasting.items()]
