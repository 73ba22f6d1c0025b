"""The board as output."""

import pytest

from contracts.board.model import OWNER, STATUS, WAKE, BoardEntry, Field, Layout, Option
from handlers.board.projection import COLUMNS, changes, with_every_column
from tests.handlers.steps import claimed

SHOWN = {STATUS: "Backlog", OWNER: "qa", WAKE: "2030-01-10"}


def options(*names):
    return tuple(Option(name, "GRAY", "") for name in names)


def written(item, owner_type="TEXT", **entry):
    status = Field("1", "SINGLE_SELECT", options("Backlog", "📋 backlog", "In progress", "Done"))
    fields = {STATUS: status, OWNER: Field("2", owner_type), WAKE: Field("3", "DATE")}
    layout = Layout("project", "", fields)
    return changes(item.record, BoardEntry("card", **entry), layout, item.repo.policy)


@pytest.mark.parametrize(
    ("board", "writes"),
    [
        ({}, SHOWN),
        ({"values": SHOWN}, {}),
        ({"values": SHOWN | {STATUS: "📋 backlog"}}, {}),
        ({"values": SHOWN | {STATUS: "Done"}}, {STATUS: "Backlog"}),
        ({"values": SHOWN | {STATUS: "Done"}, "just_moved": True}, {}),
        ({"archived": True}, {}),
        ({"owner_type": "NUMBER"}, {STATUS: "Backlog", WAKE: "2030-01-10"}),
    ],
)
def test_only_what_differs_and_is_ours_is_written(repo, board, writes):
    assert written(repo.issue("next:qa", "wake:3d"), **board) == writes


@pytest.mark.parametrize(
    ("zone", "wake", "date"),
    [
        ("UTC", "wake:now", "2030-01-07"),
        ("UTC", "wake:6h", "2030-01-07"),
        ("Asia/Tokyo", "wake:6h", "2030-01-08"),
        ("UTC", "wake:reply", None),
    ],
)
def test_the_wake_date_is_in_the_policys_zone(repo, zone, wake, date):
    repo.set_policy(f"timezone: {zone}")
    assert written(repo.issue("next:qa", wake), values=SHOWN)[WAKE] == date


def test_a_lease_shows_the_day_that_it_ends(crew):
    crew.wait(hours=13)
    assert written(claimed(crew)) == {STATUS: "In progress", OWNER: "codex", WAKE: "2030-01-08"}


def test_an_ending_clears_the_owner_and_the_date(repo):
    issue = repo.issue("next:qa", "wake:3d").close("dev")
    assert written(issue, values=SHOWN) == {STATUS: "Done", OWNER: None, WAKE: None}


def test_missing_columns_go_among_the_boards_own():
    names = [column.name for column in with_every_column(options("Todo", "In Progress", "Done"))]
    assert names[:6] == ["Todo", "Backlog", "Research", "Ready", "In Progress", "In review"]
    assert len(names) == len(COLUMNS) + 1
