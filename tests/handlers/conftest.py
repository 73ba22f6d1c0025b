import pytest

from tests.handlers.history.ledgers import case_of
from tests.handlers.repo import AGENTS, Repo
from tests.handlers.suggestions import failures
from tests.replaying import assert_replays


class _Replayed(Repo):
    """Entries here name no policy, so only a ledger that knew one policy can be replayed."""

    older_than_policy = 0

    def set_policy(self, text):
        self.older_than_policy = len(self.items)
        super().set_policy(text)

    def cases(self):
        items = list(self.items.values())[self.older_than_policy :]
        return (case_of(item) for item in items if item.card)


@pytest.fixture
def repo():
    """A repository in memory, with the default policy.

    A ledger that does not replay fails the test, and so does a suggested command that is refused.
    """
    repo = _Replayed("")
    yield repo
    assert_replays(repo.cases())
    assert not (faults := failures(repo)), faults


@pytest.fixture
def crew(repo):
    """The same, with `lead` as operator and the agents `codex` and `droid` in lane `backend`."""
    repo.set_policy(AGENTS)
    return repo
