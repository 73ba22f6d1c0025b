"""Priority labels, then what unblocks the most, then age."""

from contracts.workflow.facts import BLOCKERS, OtherItem
from handlers.agenda.agenda import to_claim
from handlers.agenda.order import holds_up
from tests.handlers.agenda.steps import agenda_of
from tests.handlers.repo import AGENTS


def order(repo):
    return [item.summary.ref.number for item in to_claim(agenda_of(repo, "codex"))]


def block(item, blocker):
    return item.set(BLOCKERS, (OtherItem(ref=blocker.ref, status="open"),))


def test_priority_then_what_it_unblocks_then_age(crew):
    low, _, _, one, two, _ = (
        crew.task(*labels) for labels in (["priority:low"], [], [], [], [], ["Priority: High"])
    )
    block(crew.task(), one)
    block(crew.task(), block(crew.task(), two))
    for _ in range(3):
        block(crew.task(), low)
    assert order(crew) == [6, 5, 4, 2, 3, 1]


def test_the_policy_can_name_other_labels(repo):
    repo.set_policy(f"{AGENTS}priority: {{high: [P0, P1], low: [someday]}}")
    for label in ("someday", "priority:high", "p1", "p0"):
        repo.task(label)
    assert order(repo) == [4, 3, 2, 1]


def test_each_open_item_that_waits_counts_once_even_in_a_cycle(crew):
    first, second, closed = crew.task(), crew.task(), crew.task()
    block(first, block(second, first))
    block(closed, first).close("lead")
    crew.issue().comment("dev", f"/park {first} {second}")
    assert holds_up(first.ref, crew.index) == 2
