"""A claim is its holder's."""

import pytest

from contracts.workflow.events import StatusMoved
from tests.handlers.repo import AGENTS, Repo

POLICY = (
    AGENTS
    + """\
  chief: {accounts: ["chief[bot]"], role: coordinator}
  left: {accounts: [lead, "pool[bot]"], lanes: [backend]}
  right: {accounts: [lead, "pool[bot]"], lanes: [backend]}
board: {org: acme, number: 1}
"""
)
HELD = ("in-progress", "codex", "lease")
COMMANDS = [
    "/own finish it",
    "/next me",
    "/next backend",
    "/not-mine too hard",
    "/close done it works",
    "/close not needed",
    "/state ready",
    "/state done",
    "/ask qa Is it needed?",
    "/research Which cache?",
]
MOVES = {
    "owner": lambda task, by: task.label(by, "next:droid"),
    "no owner": lambda task, by: task.unlabel(by, "next:codex"),
    "wake": lambda task, by: task.label(by, "wake:3d"),
    "state": lambda task, by: task.label(by, "state:done"),
    "type": lambda task, by: task.label(by, "type:decision"),
    "close": lambda task, by: task.close(by),
    "board": lambda task, by: task.happen(
        StatusMoved, "status", by, project="acme/1", status="Done"
    ),
}


def claimed(by="codex[bot]", stamp=""):
    return Repo(POLICY).task().comment(by, f"/claim {stamp}")


@pytest.mark.parametrize("rival", ["droid[bot]", "chief[bot]"])
@pytest.mark.parametrize("command", COMMANDS)
def test_another_agents_command_is_refused(command, rival):
    task = claimed().comment(rival, command)
    assert (task.turn, task.jobs) == (HELD, [])
    assert "`codex` holds the claim" in task.replies[0]


@pytest.mark.parametrize("by", ["qa", "codex[bot]"])
@pytest.mark.parametrize("command", ["/park 2d", "/next dev", "/close not needed", "/state ready"])
def test_a_person_or_the_holder_can(command, by):
    task = claimed().comment(by, command)
    assert task.turn != HELD and task.replies == []


def test_only_a_coordinator_parks_anothers_task_and_the_turn_stays():
    assert claimed().comment("droid[bot]", "/park 2d").turn == HELD
    task = claimed().comment("chief[bot]", "/park 2d")
    assert (task.turn, task.record.work.claim.actor) == (("in-progress", "codex", "time"), "codex")


@pytest.mark.parametrize("move", MOVES)
def test_another_agents_move_on_github_is_put_back(move):
    task = claimed()
    labels = set(task.labels)
    MOVES[move](task, "droid[bot]")
    assert (task.turn, task.closed_at, set(task.labels)) == (HELD, None, labels)
    assert "The move by `droid` is undone" in task.replies[0]


@pytest.mark.parametrize("move", MOVES)
def test_a_persons_move_on_github_stands(move):
    task = MOVES[move](claimed(), "qa")
    assert task.turn != HELD and task.replies == []


def test_an_agent_cannot_take_a_persons_claim_by_reassigning_it():
    task = Repo().issue("state:ready", "next:dev").assign("dev", "dev").comment("dev", "/claim")
    task.unassign("droid[bot]", "dev").assign("droid[bot]", "droid[bot]")
    assert task.turn == ("in-progress", "dev", "lease")


def test_another_agent_may_merge_the_fix():
    task = claimed()
    pull = task.repo.pull(by="codex[bot]")
    assert task.close("droid[bot]", closer=pull.ref).record.state == "done"


@pytest.mark.parametrize(("stamp", "state"), [("right", "in-progress"), ("lead", "cancelled")])
def test_on_a_shared_account_the_stamp_tells_a_rival_from_the_person(stamp, state):
    task = claimed("lead", "as=left").comment("lead", f"/close not needed as={stamp}")
    assert task.record.state == state


@pytest.mark.parametrize(("by", "state"), [("pool[bot]", "in-progress"), ("lead", "done")])
def test_a_shared_accounts_close_stands_if_a_person_may_be_behind_it(by, state):
    assert claimed().close(by).record.state == state


def test_once_the_lease_is_over_any_agent_can():
    task = claimed()
    task.repo.wait(hours=2, minutes=1)
    assert task.comment("droid[bot]", "/own finish it").record.owner == "droid"
