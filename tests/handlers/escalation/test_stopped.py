import pytest

from contracts.workflow.facts import CI, LINKED_PULLS, Ci, OtherItem
from handlers.escalation.stopped import stall_of, stops_in
from tests.handlers.escalation.test_ladder import ALONE
from tests.handlers.repo import AGENTS, Repo

CODEX, DROID = "codex[bot]", "droid[bot]"
SHARED = """\
operators: [lead]
actors:
  codex: {accounts: [lead], lanes: [backend]}
  droid: {accounts: [lead], lanes: [backend]}
"""


def stopped(repo):
    stops = stops_in(repo.name, repo.index, repo.policy)
    stalls = (stall_of(stop, repo.index, repo.policy, lambda _: True) for stop in stops)
    return [stall for stall in stalls if stall.holds_at(repo.now)]


def test_one_stall_stands_for_all_that_a_stopped_agent_holds():
    repo = Repo(ALONE)
    task = repo.task().comment(CODEX, "/claim")
    pull = repo.pull(CODEX).set(CI, Ci(state="failed"))
    parked = repo.issue().comment("dev", "/next codex wake=20d")
    pull.said.clear()
    repo.wait(minutes=62)
    [first] = stopped(repo)
    repo.wait(days=10)
    [stall] = stopped(repo)
    assert (stall.about, stall.owner) == (first.about, "operator")
    assert stall.what.endswith("Now with `operator`: `#1`, `#2`. It still holds: `#3`.")
    assert [(item.notified, item.stalls) for item in (task, pull, parked)] == [([], {})] * 3


def test_it_counts_within_the_lease_and_the_time_to_respond_though_another_finished_the_task():
    repo = Repo()
    task = repo.task().comment(CODEX, "/claim")
    repo.wait(hours=2, minutes=30)
    task.comment(DROID, "/claim").close("lead")
    assert stopped(repo) == []
    repo.wait(minutes=28)
    [stall] = stopped(repo)
    assert stall.what.startswith("`codex`") and stall.what.endswith("Closed since: `#1`.")


@pytest.mark.parametrize(
    ("policy", "account", "words", "ends"),
    [
        (AGENTS, CODEX, "Looking.", True),
        (AGENTS, DROID, "Looking.", False),
        (SHARED, "lead", "/own look as=codex", True),
        (SHARED, "lead", "/own look as=lead", False),
        (SHARED, "lead", "Looking.", False),
    ],
)
def test_it_ends_when_that_agent_acts_anywhere(policy, account, words, ends):
    repo = Repo(policy)
    task = repo.task().comment(repo.policy.actors["codex"].accounts[0], "/claim as=codex")
    repo.wait(hours=3)
    repo.issue().comment(account, words)
    repo.settle()
    assert (not stopped(repo), not task.record.silences) == (ends, ends)


def test_an_agent_that_is_busy_elsewhere_has_not_stopped_and_the_operator_hears_of_the_item():
    repo = Repo(ALONE)
    left, other = repo.issue().comment("dev", "/next codex"), repo.issue()
    for _ in range(6):
        repo.wait(minutes=25)
        other.comment(CODEX, "Still at it.")
        assert stopped(repo) == []
    assert (left.record.owner, left.notified) == ("operator", ["operator"])


def test_an_agent_that_dies_while_busy_elsewhere_is_told_of_once():
    repo = Repo(ALONE)
    left = repo.issue().comment("dev", "/next codex")
    repo.wait(minutes=30)
    repo.task().comment(CODEX, "/claim")
    repo.wait(days=3)
    assert (left.record.owner, left.notified, len(stopped(repo))) == ("operator", [], 1)


def test_an_agent_that_comes_back_gets_its_turn_back_once():
    repo = Repo(ALONE)
    left, other = repo.issue().comment("dev", "/next codex"), repo.issue()
    owners = []
    for _ in range(3):
        repo.wait(hours=5)
        other.comment(CODEX, "Back.").decided()
        owners.append(left.record.owner)
    assert (owners, left.notified) == (["codex", "operator", "operator"], ["operator"])


def test_a_lane_that_never_claims_is_one_stall_and_no_notices():
    repo = Repo(ALONE)
    tasks = [repo.task() for _ in range(3)]
    repo.wait(days=2)
    assert len(stopped(repo)) == 1
    assert [(task.record.owner, task.notified) for task in tasks] == [("operator", [])] * 3


def test_an_agent_that_leaves_the_policy_is_not_waited_for():
    repo = Repo(ALONE)
    left = repo.issue().comment("dev", "/next codex")
    repo.wait(hours=2)
    repo.set_policy("operators: [lead]")
    assert (left.record.silences, left.notified) == ((), ["operator"])


def test_a_push_on_a_shared_account_renews_the_lease():
    repo = Repo(SHARED)
    task, pull = repo.task().comment("lead", "/claim as=codex"), repo.pull("lead")
    task.set(LINKED_PULLS, [OtherItem(ref=pull.ref, status="open")])
    repo.wait(minutes=90)
    pull.push("lead")
    repo.wait(minutes=90)
    assert task.turn == ("in-progress", "codex", "lease")


def test_a_push_to_another_agents_pull_request_renews_nothing():
    repo = Repo(SHARED)
    task, pull = repo.task().comment("lead", "/claim as=codex"), repo.pull("lead", draft=True)
    task.set(LINKED_PULLS, [OtherItem(ref=pull.ref, status="open")])
    pull.comment("lead", "/own finish it as=droid")
    repo.wait(minutes=90)
    pull.push("lead")
    repo.wait(minutes=40)
    assert task.turn == ("ready", "backend", "claim")


@pytest.mark.parametrize(("policy", "account", "ends"), [(AGENTS, CODEX, 1), (SHARED, "lead", 0)])
def test_a_push_to_what_an_agent_left_is_a_sign_of_life_only_on_its_own_account(
    policy, account, ends
):
    repo = Repo(policy)
    pull = repo.pull(account).comment(account, "/own see it through as=codex")
    pull.set(CI, Ci(state="failed"))
    repo.wait(hours=3)
    assert len(stopped(repo)) == 1
    pull.push(account)
    assert len(stopped(repo)) == 1 - ends
