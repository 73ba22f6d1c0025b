"""The board as input."""

import pytest

from contracts.workflow.events import StatusMoved

BOARD = "board: {org: Acme, number: 1}"


def drag(item, status, by="dev", project="acme/1", **fields):
    return item.happen(StatusMoved, "status", by, project=project, status=status, **fields)


@pytest.fixture
def issue(repo):
    repo.set_policy(BOARD)
    return repo.issue("next:qa", "wake:3d")


@pytest.mark.parametrize(
    ("status", "state", "column"),
    [
        ("Ready", "ready", None),
        ("🏗 in-REVIEW", "in-review", None),
        ("Done", "done", None),
        ("Icebox", "backlog", "Icebox"),
    ],
)
def test_a_column_that_names_a_state_sets_it_and_any_other_is_noted(issue, status, state, column):
    record = drag(issue, status).record
    assert (record.state, record.column) == (state, column)


@pytest.mark.parametrize("how", [{"automated": True}, {"project": "acme/2"}, {"by": "visitor"}])
def test_only_a_writers_move_on_the_policys_board_counts(issue, how):
    before = issue.record
    assert drag(issue, "Ready", **how).record == before


def test_no_move_counts_if_the_policy_names_no_board(repo):
    assert drag(repo.issue("next:qa"), "Ready").record.state == "backlog"


def test_a_new_state_leaves_the_teams_own_column(issue):
    assert drag(issue, "Icebox").comment("dev", "/next lead").record.column == "Icebox"
    assert issue.comment("dev", "/state ready").record.column is None


def test_done_does_not_end_an_item_that_is_not_enrolled(repo):
    repo.set_policy(BOARD)
    issue = drag(repo.issue(), "Done")
    assert (issue.record.terminal, issue.closed_at) == (False, None)
