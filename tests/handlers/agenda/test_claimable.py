"""The agenda offers a task exactly when `/claim` would grant it."""

import pytest

from handlers.agenda.agenda import to_claim
from handlers.claims.state import claim_on
from tests.handlers.agenda.steps import agenda_of, identity, listed, statuses
from tests.handlers.repo import AGENTS, BRIEF, Repo

POLICY = AGENTS + '  boss: {accounts: ["boss[bot]"], lanes: [backend], role: coordinator}\n'
LANE = {"codex", "droid", "boss"}
ACTORS = [*sorted(LANE), "lead", "dev", "visitor"]


def after_hours(item, hours):
    item.repo.wait(hours=hours)
    return item


def while_each_holds_one(repo, then=""):
    for name in sorted(LANE):
        repo.task().comment(f"{name}[bot]", f"/claim\n{then}")
    return repo.task()


def ready(repo, owner, *labels):
    return repo.issue("state:ready", f"next:{owner}", *labels)


# What it is: how it comes about, and who can claim it.
TASKS = {
    "ready": (lambda r: r.task(), LANE),
    "woken": (lambda r: r.task().comment("dev", "/next backend wake=now"), LANE),
    "wake:now": (lambda r: r.task().label("dev", "wake:now"), LANE),
    "wake:3d": (lambda r: r.task().label("dev", "wake:3d"), LANE),
    "in an idle lane": (lambda r: after_hours(r.task(), 24.5), LANE),
    "left by its lane": (lambda r: after_hours(r.task(), 72), {*LANE, "lead"}),
    "with a bad brief": (lambda r: r.task(body="Do it"), set()),
    "with a bad brief, for days": (lambda r: after_hours(r.task(body="Do it"), 72), set()),
    "heavy": (lambda r: r.task(body=f"{BRIEF}\n### Weight\nheavy"), {"codex", "droid"}),
    "at max_claims": (while_each_holds_one, {"codex"}),
    "while each awaits an answer": (lambda r: while_each_holds_one(r, "/ask lead Why?"), LANE),
    "parked": (lambda r: r.task().comment("dev", "/park 3d"), set()),
    "parked, and woken": (lambda r: after_hours(r.task().comment("dev", "/park 1h"), 1.5), LANE),
    "blocked": (lambda r: r.task().comment("dev", f"/park until {r.issue()}"), set()),
    "under research": (lambda r: r.task().comment("dev", "/research Which cache?"), set()),
    "in backlog": (lambda r: r.issue("state:backlog", "next:backend", "wake:claim"), set()),
    "a signal in backlog": (
        lambda r: r.issue("type:signal", "state:backlog", "next:backend", "wake:3d"),
        LANE,
    ),
    "a decision": (lambda r: r.task("type:decision"), set()),
    "a pull request": (lambda r: r.pull().comment("dev", "/next backend"), set()),
    "closed": (lambda r: r.task().close("dev"), set()),
    "one agent's": (lambda r: ready(r, "droid"), {"droid"}),
    "a person's": (lambda r: ready(r, "dev", "wake:3d"), {"dev"}),
    "the operators'": (lambda r: ready(r, "operator", "wake:now"), {"lead"}),
    "an outsider's": (lambda r: ready(r, "visitor", "wake:now"), set()),
}


@pytest.mark.parametrize("name", ACTORS)
@pytest.mark.parametrize("task", TASKS)
def test_the_agenda_and_the_command_agree(task, name):
    make, claimants = TASKS[task]
    item = make(repo := Repo(POLICY))
    offered = item.ref in [each.summary.ref for each in to_claim(agenda_of(repo, name))]
    shown = listed(repo, name).get(item.ref.number)
    suggested = bool(shown and (shown.command or "").startswith(f"wakeline claim {item.ref}"))
    granted = bool(claim_on(item.comment(identity(repo, name).actor.account, "/claim").record))
    assert offered == suggested == granted == (name in claimants)
    assert shown is None or shown.status not in ("waiting" if granted else "claimable",)


def test_with_no_operators_in_the_policy_an_admin_claims_theirs():
    item = ready(repo := Repo("{}"), "operator", "wake:3d")
    assert statuses(repo, "lead") == {1: "claimable"}
    assert claim_on(item.comment("lead", "/claim").record)


@pytest.mark.parametrize(
    ("task", "name", "why"),
    [
        ("with a bad brief, for days", "codex", "Goal"),
        ("heavy", "boss", "Delegate it"),
        ("at max_claims", "droid", "`max_claims` is 1"),
    ],
)
def test_a_task_that_would_be_refused_waits_and_says_why(task, name, why):
    item = TASKS[task][0](repo := Repo(POLICY))
    shown = listed(repo, name)[item.ref.number]
    assert (shown.status, shown.command, shown.overdue_at) == ("waiting", None, None)
    assert why in shown.note


def test_the_best_task_is_its_own_then_the_oldest_and_last_one_that_it_gave_up():
    repo = Repo()
    dropped = repo.task().comment("codex[bot]", "/claim")
    dropped.comment("codex[bot]", "/handoff released Too hard")
    older, newer, own = repo.task(), repo.task(), ready(repo, "codex")
    best = [each.ref.number for each in (own, older, newer, dropped)]
    assert [each.summary.ref.number for each in to_claim(agenda_of(repo, "codex"))] == best
    assert list(listed(repo, "codex")) == best
