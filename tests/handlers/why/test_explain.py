"""The five answers, and the trail from an item to where the work stopped."""

import pytest

from contracts.workflow.facts import BLOCKERS
from handlers.fold.findings import gaps
from handlers.why.explain import explain
from handlers.why.known import Known
from tests.handlers.answers import other_item
from tests.handlers.history.ledgers import ledger_of
from tests.handlers.steps import CODEX, claimed, found


def known(item):
    repo, summary = item.repo, item.decision.summary
    later = [gap for gap in gaps(summary, repo.index, repo.policy) if gap.counts_from > repo.now]
    entries = item.decision.card.ledger
    return Known(item.snapshot(), summary, repo.policy, entries, None, found(item), later)


def why(item, unreadable=()):
    items = {ref: known(each) for ref, each in item.repo.items.items()}
    items |= {each.ref: "It is hidden." for each in unreadable}
    return explain(ledger_of(item), items, {}, item.repo.now)


def said(answer):
    return " ".join(answer.lines)


def parked(repo, *blockers):
    return repo.issue().comment("dev", f"/park {' '.join(map(str, blockers))}")


def trail(hops):
    return [(hop.item.number, hop.status, *trail(hop.waits_on)) for hop in hops]


@pytest.mark.parametrize(
    ("comment", "question", "words"),
    [
        ("Hello", "happened", "Opened by `dev`"),
        ("Hello", "owner", "Nobody has ever been named."),
        ("Hello", "evidence", "None is recorded."),
        ("/next qa", "happened", "Through `/next qa` by `dev`"),
        ("/next qa", "expected", "`qa` must act by"),
        ("/next qa", "expected", "It leaves `backlog` by a decision"),
        ("/next qa", "owner", "`qa` (person), since"),
        ("/next qa", "stopped", "It has not stalled. If nobody acts, it is `overdue` from"),
        ("/next operator", "owner", "`operator` (`lead`)"),
        ("/next qa\n/next ghost", "happened", "Refused. "),
        ("/close done it works", "expected", "Nothing more: it ended as done."),
        ("/close done it works", "stopped", "It has not stalled: it is closed."),
    ],
)
def test_what_an_item_says_of_itself(crew, comment, question, words):
    assert words in said(getattr(why(crew.issue().comment("dev", comment)), question))


def test_evidence_names_the_revision_and_what_github_said_of_each_link(crew):
    task, pull = claimed(crew), crew.pull(CODEX)
    task.comment(CODEX, f"/handoff done in {pull}")
    assert f"`{pull}` was open" in said(why(task).evidence)
    assert f"At `{pull.head[:7]}`" in said(why(pull).evidence)


def test_it_stops_at_the_deepest_stall_and_tells_each_item_once(repo):
    root = repo.issue("state:backlog")
    middle = parked(repo, root)
    top = parked(repo, middle, parked(repo, root))
    repo.wait(days=2)
    told = why(top)
    assert [hop.status for each in told.waits_on for hop in each.waits_on] == [
        *("stalled", "repeated")
    ]
    assert told.stopped_at == root.ref and "`no-owner` for" in said(told.stopped)


def test_a_cycle_ends_the_trail(repo):
    second = repo.issue()
    first = parked(repo, second)
    second.set(BLOCKERS, (other_item(second, str(first.ref)),))
    second.label("dev", "next:qa").label("dev", "wake:blockers")
    repo.wait(hours=1)
    told = why(first)
    assert [hop.status for hop in told.waits_on[0].waits_on] == ["cycle"]
    assert "for itself" in said(told.stopped)


def test_an_item_that_cannot_be_read_is_not_guessed_at(repo):
    hidden = repo.issue()
    told = why(parked(repo, hidden), unreadable=[hidden])
    assert (trail(told.waits_on), told.stopped_at) == ([(1, "unreadable")], None)
    assert "could not be read" in said(told.stopped)
