"""The board shows each enrolled item, and moving a card moves the item."""

from datetime import UTC, datetime, timedelta

import pytest
from structlog.testing import capture_logs

from tests.bot.engine.test_budgets import warm_issue, writes
from tests.scenarios.board.steps import POLICY, Board
from tests.world import AGENTS


@pytest.fixture
async def board(world):
    await world.set_policy(POLICY)
    return Board(world)


async def enrolled(world, state="backlog", **more):
    issue = await world.dev.open_issue(labels=[f"state:{state}", "next:dev", "wake:reply"], **more)
    await world.settle()
    return issue


async def state(world, item):
    return {name for name in await world.labels(item) if name.startswith("state:")}


def gaps(world):
    repos = (
        repo
        for installation in world.engine.installations.values()
        for repo in installation.repos.values()
    )
    return [repo.gaps["board"].what for repo in repos if "board" in repo.gaps]


async def permit(world, level):
    change = {"organization_projects": level}
    await world.control("installations", account="acme", permissions=change)
    await world.settle()


async def test_an_enrolled_item_is_on_it_with_status_owner_and_date(world):
    await world.set_policy(f"{POLICY}timezone: Pacific/Auckland")
    board, issue, other = Board(world), await world.dev.open_issue(), await world.dev.open_issue()
    day = f"{datetime.now(UTC) + timedelta(days=9):%F}"
    await world.dev.comment(issue, f"/next qa wake={day} 08:00")
    assert await board.row(issue) == ("Backlog", "qa", day)
    await world.dev.comment(issue, "/state in-progress\n/park reply")
    assert await board.row(issue) == ("In Progress", "qa", None)
    await world.dev.comment(issue, "/close no longer needed")
    assert await board.row(issue) == ("Cancelled", None, None)
    assert await board.row(other) is None


async def test_a_claim_shows_its_holder_and_the_end_of_its_lease(world):
    await world.set_policy(POLICY + AGENTS)
    brief = "### Goal\n\nDo it\n\n### Acceptance\n\nIt works"
    issue = await world.dev.open_issue(body=brief, labels=["state:ready", "next:backend"])
    await world.codex.comment(issue, "/claim")
    until = (await world.record(issue)).work.claim.until
    assert await Board(world).row(issue) == ("In Progress", "codex", f"{until:%F}")


async def test_a_pull_request_is_on_it_and_stays_done_once_merged(world, board):
    pull = await world.dev.open_pull()
    assert await board.column(pull) in ("Backlog", "In review")
    await world.lead.merge(pull)
    assert await board.column(pull) == "Done"
    await board.drag(pull, "Ready")
    assert (await board.column(pull), await state(world, pull)) == ("Done", {"state:done"})


async def test_dragging_moves_closes_and_reopens(world, board):
    issue = await enrolled(world)
    await board.drag(issue, "In Progress", world.dev)
    assert await state(world, issue) == {"state:in-progress"}
    assert (await world.stored(issue)).ledger[-1].actor == "dev"
    await board.drag(issue, "Failed")
    assert (await world.issue(issue))["state"] == "closed"
    assert (await board.column(issue), await state(world, issue)) == ("Failed", {"state:failed"})
    await world.advance(days=30)
    await world.restart()
    await board.drag(issue, "Backlog")
    assert (await world.issue(issue))["state"] == "open"


async def test_the_newest_of_board_and_label_wins(world, board):
    first, second = await enrolled(world), await enrolled(world)
    async with world.outage():
        await board.drag(first, "In Progress")
        await world.dev.label(first, "state:in-review")
        await world.dev.label(second, "state:in-review")
        await board.drag(second, "In Progress")
    assert await state(world, first) == {"state:in-review"}
    assert await state(world, second) == {"state:in-progress"}
    assert [await board.column(first), await board.column(second)] == ["In review", "In Progress"]


async def test_githubs_automation_is_not_taken_for_a_person(world, board):
    issue = await enrolled(world)
    await world.dev.edit(issue, state="closed", state_reason="not_planned")
    assert await state(world, issue) == {"state:cancelled"}
    assert await board.column(issue) == "Cancelled"
    assert "status" not in [entry.event.kind for entry in (await world.stored(issue)).ledger]


async def test_a_move_by_someone_with_no_write_access_is_put_back(world, board):
    issue = await enrolled(world)
    await world.control("permission", repo="acme/lib", login="visitor", permission="write")
    await board.drag(issue, "Done", world.visitor)
    assert (await board.column(issue), (await world.issue(issue))["state"]) == ("Backlog", "open")
    assert (await world.stored(issue)).ledger[-1].refused


async def test_a_column_that_names_no_state_holds_the_card_until_the_state_changes(world, board):
    issue = await enrolled(world)
    await board.drag(issue, "Todo")
    await world.dev.comment(issue, "/next qa reply")
    await world.restart()
    assert (await board.column(issue), await state(world, issue)) == ("Todo", {"state:backlog"})
    await world.dev.comment(issue, "/state in-progress")
    assert await board.column(issue) == "In Progress"


async def test_another_project_moves_nothing(world, board):
    await world.control("projects", owner="acme")
    issue, other = await enrolled(world), Board(world, 2)
    await other.add(issue)
    await other.drag(issue, "Done")
    assert (await other.column(issue), await state(world, issue)) == ("Done", {"state:backlog"})


async def test_columns_are_added_and_every_card_keeps_its_value(github):
    board, issues = Board(github), [await github.dev.open_issue() for _ in range(3)]
    await board.set_options(
        [
            option | {"name": option["name"].replace("In Progress", "🏗 In progress")}
            for option in (await board.field("Status"))["options"]
        ]
    )
    before = await board.columns()
    for issue, column in zip(issues, before, strict=True):
        await board.add(issue)
        await board.drag(issue, column)
    for repo in ("acme/app", "acme/lib"):
        await github.set_policy(POLICY, repo)
    await github.start()
    assert ", ".join(await board.columns()) == (
        "Todo, Backlog, Research, Ready, 🏗 In progress, In review, Adopting, Pending, Done, "
        "Failed, Cancelled, Resolved"
    )
    assert [await board.column(issue) for issue in issues] == before
    assert [await github.labels(issue) for issue in issues] == [set()] * 3
    assert gaps(github) == []
    await github.dev.comment(issues[1], "/next qa reply")
    assert await board.row(issues[1]) == ("🏗 In progress", "qa", None)


async def test_naming_a_board_puts_the_items_already_enrolled_on_it(world):
    issue = await enrolled(world, "in-progress")
    await world.set_policy(POLICY)
    assert await Board(world).row(issue) == ("In Progress", "dev", None)


async def test_what_someone_deletes_or_overwrites_comes_back_unless_archived(world, board):
    removed, edited, archived = [await enrolled(world) for _ in range(3)]
    await board.on_card("deleteProjectV2Item", removed)
    await board.set(edited, "Next owner", text="nobody")
    await board.on_card("archiveProjectV2Item", archived)
    await world.dev.comment(archived, "/next qa reply")
    for issue in (removed, edited, archived):
        assert await board.row(issue) == ("Backlog", "dev", None)
    options = (await board.field("Status"))["options"]
    await board.set_options([option for option in options if option["name"] != "Research"])
    await world.dev.label(edited, "state:research")
    await world.settle()
    await world.sweep()
    assert (await board.column(edited), gaps(world)) == ("Research", [])


async def test_sweeps_find_lost_moves_by_turns(world, board, monkeypatch):
    monkeypatch.setattr("bot.reading.board.MOST_ENTRIES", 2)
    issues = [await enrolled(world) for _ in range(3)]
    for _ in range(2):
        await world.advance(minutes=5)
    await world.faults(webhooks_lost=1)
    for issue in issues:
        await board.drag(issue, "In Progress")
    for expected in (2, 3):
        await world.advance(minutes=5)
        states = [await state(world, issue) for issue in issues]
        assert states.count({"state:in-progress"}) == expected


async def test_a_move_that_the_timeline_shows_late_is_not_undone(world, board):
    issue = await enrolled(world)
    await world.advance(minutes=1)
    await world.faults(list_lag=20)
    await board.drag(issue, "In Progress")
    assert (await board.column(issue), await state(world, issue)) == (
        "In Progress",
        {"state:backlog"},
    )
    await world.advance(seconds=21)
    assert await state(world, issue) == {"state:in-progress"}


@pytest.mark.parametrize("where", ["{org: acme, number: 9}", "{org: lead, number: 1}"])
async def test_a_missing_or_personal_board_is_reported_once(world, where):
    await world.control("projects", owner="lead")
    with capture_logs() as logs:
        await world.set_policy(f"board: {where}")
        issue = await warm_issue(world)
        await world.advance(minutes=5)
    assert "next:dev" in await world.labels(issue)
    [said] = [line for line in logs if line["log_level"] == "warning"]
    assert "is missing, or hidden" in said["reason"]
    [report] = await world.reports()
    assert report["body"].count(said["reason"]) == 1
    await world.set_policy("timezone: UTC")
    assert await world.reports() == []


@pytest.mark.parametrize(("level", "complaint"), [(None, "hidden"), ("read", "read-only")])
async def test_a_forbidden_board_holds_up_nothing_and_catches_up(world, board, level, complaint):
    issue = await enrolled(world)
    with capture_logs() as logs:
        await permit(world, level)
        for owner in ("lead", "qa"):
            await world.dev.comment(issue, f"/next {owner} reply")
            assert f"next:{owner}" in await world.labels(issue)
            await world.advance(minutes=11)
    [said] = [line for line in logs if line["log_level"] == "warning"]
    assert complaint in said["reason"]
    assert complaint in gaps(world)[0]
    await permit(world, "write")
    await world.advance(minutes=11)
    assert (await board.row(issue), gaps(world)) == (("Backlog", "qa", None), [])


@pytest.mark.parametrize("level", [None, "read"])
async def test_a_second_sweep_leaves_the_report_of_a_forbidden_board_as_it_is(github, level):
    await github.set_policy(POLICY)
    await permit(github, level)
    await enrolled(github)
    await github.sweep_once()
    await github.advance(minutes=2)
    async with github.counting() as made:
        await github.sweep_once()
    [report] = await github.reports()
    assert "Project 1 of acme" in report["body"]
    assert not writes(made)


async def test_a_refused_write_is_reported_and_tried_again_after_a_rest(world, board):
    refusal = {"fault": "status", "status": 403, "match": "updateProjectV2ItemFieldValue"}
    await world.faults(next=[refusal])
    issue = await enrolled(world)
    assert "next:dev" in await world.labels(issue)
    assert "refused a write" in gaps(world)[0]
    await world.advance(minutes=11)
    assert (await board.row(issue), gaps(world)) == (("Backlog", "dev", None), [])


async def test_an_error_about_the_board_does_not_fail_the_read_of_an_item(world, board):
    issue = await enrolled(world)
    await world.faults(webhooks_lost=1)
    await permit(world, None)
    await world.faults(webhooks_lost=0)
    await world.dev.comment(issue, "/next qa reply")
    assert "next:qa" in await world.labels(issue)


async def test_a_field_of_another_type_is_left_alone(world):
    board = Board(world)
    field = {"projectId": (await board.project())["id"], "name": "Wake date", "dataType": "TEXT"}
    await board.mutate("createProjectV2Field", **field)
    await world.set_policy(POLICY)
    assert (await board.row(await warm_issue(world)))[:2] == ("Backlog", "dev")
    assert "Wake date that is not a date field" in gaps(world)[0]


async def test_the_board_keeps_to_the_budgets(world, board):
    issue = await warm_issue(world)
    async with world.counting() as requests:
        await world.dev.comment(issue, "/next qa")
    assert [request.is_write for request in requests] == [False, True, True]
    assert (await board.row(issue))[1] == "qa"
    await world.let_messages_go()
    await world.advance(minutes=5)
    async with world.counting() as requests:
        await world.advance(minutes=5)
    assert sorted(request.operation for request in requests) == ["Board", *["Repository"] * 2]
    await world.stop()
    async with world.counting() as requests:
        assert await world.sweep_once() == []
    assert writes(requests) == []
    assert "Item" not in [request.operation for request in requests]
