"""Which memory files an actor is served, and in what order."""

import pytest

from contracts.policy.parser import parse_policy
from handlers.agenda.identity import Identity
from handlers.openwork.memory import served
from tests.handlers.repo import MONDAY
from tests.handlers.steps import CODEX, CREW

FILES = ["all.md", "Codex.md", "backend/db.md", "backend/scout.md", "coordinator.md", "qa.md"]


@pytest.mark.parametrize(
    ("name", "account", "files"),
    [
        ("codex", CODEX, ["Codex.md", "backend/db.md", "all.md", "qa.md"]),
        ("scout", "dev", ["backend/db.md", "backend/scout.md", "all.md", "qa.md"]),
        ("hermes", "dev", ["backend/db.md", "coordinator.md", "all.md", "qa.md"]),
        ("qa", "qa", ["qa.md", "all.md"]),
    ],
)
@pytest.mark.parametrize("root", ["memory", "scout/memory"])
def test_its_own_come_first_and_another_agents_never(name, account, files, root):
    me = Identity(name, account, "write", parse_policy(CREW), MONDAY)
    paths = served([f"{root}/{file}" for file in FILES], root, me)
    assert paths == [f"{root}/{file}" for file in files]
