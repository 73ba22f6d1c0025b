"""Which events are left to fold."""

from contracts.ledger.card import Seen
from handlers.fold.inputs import unseen
from tests.handlers.repo import Repo


def test_an_upgrade_does_not_go_back_for_events_that_older_rules_did_not_read():
    repo = Repo()
    pull = repo.pull().request("dev", "qa").remark("qa").comment("dev", "/next lead")
    read_then = [event for event in pull.events if event.kind == "commented"]
    ledger = [entry.evolve(rules=1) for entry in pull.card.ledger]
    pull.card = pull.card.evolve(ledger=ledger, seen=Seen(ids={e.id: e.at for e in read_then}))
    assert unseen(pull.snapshot(), repo.policy) == []
    pull.assign("lead", "qa", decide=False)
    assert [event.kind for event in unseen(pull.snapshot(), repo.policy)] == ["assigned"]
