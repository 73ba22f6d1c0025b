"""Passing, taking, parking, declining and ending the turn."""

import pytest


async def test_an_issue_with_no_label_and_no_command_is_not_written_on(world):
    async with world.counting() as requests:
        issue = await world.dev.open_issue()
        await world.qa.comment(issue, "Seen it too.")
    assert not [request for request in requests if request.is_write]


async def test_next_passes_the_turn_and_tells_the_owner_once(world):
    issue = await world.dev.open_issue()
    command = await world.dev.comment(issue, "/next qa try it on staging")
    assert await world.labels(issue) == {"state:backlog", "next:qa", "wake:now"}
    assert await world.thumbs(issue, command) == 1
    await world.restart()
    await world.let_messages_go()
    await world.restart()
    [notice] = await world.told(issue)
    assert notice.startswith("@qa, it is your turn: try it on staging.")
    first_line = (await world.card(issue)).splitlines()[0]
    assert "qa" in first_line and "try it on staging" in first_line and "UTC" in first_line


async def test_an_agent_is_never_mentioned(team):
    issue = await team.dev.open_issue()
    await team.dev.comment(issue, "/next codex[bot]")
    assert await team.labels(issue) == {"state:backlog", "next:codex", "wake:now"}
    assert "@" not in str(await team.told(issue)) + await team.card(issue)


async def test_operator_means_the_admins_when_the_policy_names_none(world):
    issue = await world.dev.open_issue()
    await world.dev.comment(issue, "/next operator")
    [notice] = await world.told(issue)
    assert notice.startswith("@lead, ")


@pytest.mark.parametrize(
    ("command", "reason"),
    [("/next nobody-here", "not a GitHub login"), ("/park #999", "does not exist")],
)
async def test_a_refusal_is_one_reply_with_the_reason_and_the_form(world, command, reason):
    issue = await world.dev.open_issue()
    comment = await world.dev.comment(issue, command)
    await world.settle()
    await world.restart()
    [reply] = await world.said(issue)
    assert reason in reply
    assert f"Use: `{command.split()[0]}" in reply
    assert await world.thumbs(issue, comment) == 0
    assert await world.labels(issue) == {"state:backlog"}


@pytest.mark.parametrize(
    ("command", "state", "reason"),
    [
        ("/close a duplicate", "cancelled", "not_planned"),
        ("/close done it shipped", "done", "completed"),
        ("/close Failed too slow", "failed", "not_planned"),
    ],
)
async def test_a_terminal_item_is_closed_with_no_owner_or_wake(world, command, state, reason):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:3d", "bug"])
    await world.dev.comment(issue, command)
    assert await world.labels(issue) == {f"state:{state}", "bug"}
    closed = await world.issue(issue)
    assert (closed["state"], closed["state_reason"]) == ("closed", reason)


async def test_closing_and_reopening_by_hand_are_followed(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:3d"])
    await world.dev.edit(issue, state="closed", state_reason="not_planned")
    assert await world.labels(issue) == {"state:cancelled"}
    await world.dev.edit(issue, state="open")
    assert await world.labels(issue) == {"state:backlog", "next:dev", "wake:now"}


async def test_a_comment_edited_before_it_was_read_is_refused(world):
    issue = await world.dev.open_issue()
    async with world.outage():
        comment = await world.dev.comment(issue, "Looks fine.")
        await world.qa.send(
            "PATCH", f"/repos/acme/app/issues/comments/{comment['id']}", body="/close x"
        )
    assert (await world.issue(issue))["state"] == "open"
    assert "edited before it was read" in (await world.said(issue))[0]


async def test_a_command_runs_once_however_it_is_edited_later(world):
    issue = await world.dev.open_issue()
    comment = await world.dev.comment(issue, "/next qa 2d")
    await world.settle()
    await world.dev.send(
        "PATCH", f"/repos/acme/app/issues/comments/{comment['id']}", body="/close x"
    )
    await world.restart()
    assert await world.labels(issue) == {"state:backlog", "next:qa", "wake:time"}
    assert await world.said(issue) == []


async def test_a_prefix_leaves_the_bare_words_to_another_bot(world):
    await world.set_policy("commands: {prefix: wl}")
    issue = await world.dev.open_issue()
    await world.dev.comment(issue, "/close for the other bot")
    await world.dev.comment(issue, "/wl next qa")
    assert await world.labels(issue) == {"state:backlog", "next:qa", "wake:now"}
    assert "`/wl park WHEN`" in (await world.told(issue))[0]


async def test_a_backlog_of_refusals_is_answered_in_full_within_the_size_limit(world):
    await world.faults(rate_limits=False)
    issue = await world.dev.open_issue()
    async with world.outage():
        for number in range(130):
            await world.dev.comment(issue, f"/park someday-{number}")
    assert len(await world.said(issue)) == 130
    assert (await world.stored(issue)).ledger[-1].seq == 130
    comments = await world.lead.get_all(f"{issue.path}/comments")
    assert max(len(comment["body"]) for comment in comments) < 65_536
