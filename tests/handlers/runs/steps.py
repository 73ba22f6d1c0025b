"""A runner in the repository in memory."""

from handlers.agenda.runnable import starts
from handlers.runs.state import run_on
from tests.handlers.agenda.steps import agenda_of

CODEX, DROID = "codex[bot]", "droid[bot]"
SHARED = "operators: [lead]\nactors:\n  codex: {accounts: [lead], lanes: [backend]}\n"


def start(item, by=CODEX, stamp=""):
    return item.comment(by, f"/runner start session=s{next(item.repo.ids)} {stamp}")


def say(item, words, by=CODEX):
    """In the session of the item's open run, or else of its last."""
    run = run_on(item.record) or item.record.runs.last
    return item.comment(by, f"{words} session={run.session}")


def why_refused(item):
    """It is on the card alone."""
    assert item.card.ledger[-1].refused and item.replies == []
    return item.card.ledger[-1].reason


def fail(item, by=CODEX, stamp=""):
    """A run that does nothing, and the time until the next may start."""
    say(start(item, by, stamp), f"/runner end It exited with 1. {stamp}", by)
    assert outcome(item) == "failed"
    item.repo.wait(minutes=6)


def outcome(item):
    assert run_on(item.record) is None
    return item.record.runs.last.outcome


def offers(repo, name="codex"):
    return starts(agenda_of(repo, name), repo.index, repo.now)


def runnable(repo, name="codex"):
    return [(it.ref.number, it.why) for it in offers(repo, name) if it.ready]


def red_pull(repo, **fields):
    return repo.pull(CODEX, **fields).checks(build="failed")


def handed_off(repo):
    task = start(repo.task())
    pull = repo.pull(CODEX)
    say(task, f"/handoff done {pull}")
    return task, pull
