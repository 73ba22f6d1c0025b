"""After an outage items are read in any order, and a stopped agent is still one piece of news."""

from contracts.report.model import Stalls
from handlers.core.index import Index
from handlers.escalation.stopped import stall_of, stops_in
from tests.handlers.repo import Repo


def stall(repo, index):
    [stop] = stops_in(repo.name, index, repo.policy)
    return stall_of(stop, index, repo.policy, lambda _: True)


def test_an_earlier_silence_that_is_read_later_is_no_news():
    repo = Repo()
    repo.task().comment("codex[bot]", "/claim")
    repo.wait(minutes=10)
    later = repo.task().comment("codex[bot]", "/claim")
    repo.wait(hours=4, app_is_off=True)
    told = stall(repo, Index([later.decision.summary]))
    whole = stall(repo, repo.index)
    assert whole.since < told.since
    assert whole in Stalls.of([told])


def test_stopping_again_is_news():
    repo = Repo()
    task = repo.task().comment("codex[bot]", "/claim")
    repo.wait(hours=4)
    told = Stalls.of([stall(repo, repo.index)])
    task.comment("codex[bot]", "/claim")
    repo.wait(hours=4)
    assert stall(repo, repo.index) not in told
