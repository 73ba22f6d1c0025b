"""Work that waits to be claimed."""

from tests.handlers.repo import AGENTS
from tests.handlers.steps import labels


def test_a_routed_task_waits_for_a_claim_once_it_is_ready(repo):
    repo.set_policy(AGENTS + "routes: [{labels: [api], next: backend}]")
    early, late = repo.issue("api", "state:ready"), repo.issue("api")
    assert "wake:time" in labels(late)
    late.label("lead", "state:ready")
    assert labels(early) == labels(late) == {"state:ready", "next:backend", "wake:claim", "api"}
