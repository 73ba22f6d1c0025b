"""The order of the stall report."""

from handlers.report.rows import rows_by_owner, rows_of
from tests.handlers.steps import found


def rows_in(repo):
    return rows_of([each for item in repo.items.values() for each in found(item)], repo.index)


def test_a_root_cause_comes_before_an_older_stall_and_names_what_it_holds_up(repo):
    older, root = repo.issue("next:dev", "wake:now"), repo.issue("next:qa", "wake:now")
    near = repo.issue().comment("dev", f"/park {root}")
    far = repo.issue().comment("dev", f"/park {near}")
    repo.wait(days=2)
    first, second = rows_in(repo)
    assert (first.item.ref, second.item.ref, second.holds_up) == (root.ref, older.ref, ())
    waits = [(wait.waiter.ref, wait.on) for wait in first.holds_up]
    assert waits == [(near.ref, root.ref), (far.ref, near.ref)]


def test_operators_come_last_among_those_who_owe(repo):
    for owner in ("operator", "qa", "dev", "qa"):
        repo.issue(f"next:{owner}", "wake:now")
    repo.wait(days=2)
    owed = [(owner, len(rows)) for owner, rows in rows_by_owner(rows_in(repo)).items()]
    assert owed == [("qa", 2), ("dev", 1), ("operator", 1)]
