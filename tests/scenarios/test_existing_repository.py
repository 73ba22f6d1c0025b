"""A repository that had labels before Wakeline, and people who type as they like."""

LABELS = "/repos/acme/app/labels"


async def test_a_stalled_label_that_was_there_first_is_left_alone(world):
    await world.lead.send("POST", LABELS, name="stalled", description="Closes in a week")
    theirs = await world.dev.open_issue(labels=["stalled", "next:dev", "wake:3d"])
    ownerless = await world.dev.open_issue(labels=["state:in-progress"])
    await world.advance(hours=2)
    for _ in range(2):
        assert await world.codes(ownerless)
        assert "stalled" in await world.labels(theirs)
        assert "stalled" not in await world.labels(ownerless)
        await world.restart()


async def test_feature_requests_are_no_questions(world, tmp_path):
    await world.lead.send("POST", LABELS, name="type: request", description="A new feature")
    feature = await world.dev.open_issue("Dark mode", labels=["type: request"])
    task = await world.dev.open_issue(labels=["type: request", "next:dev"])
    await world.dev.comment(task, "/ask qa Ship it?")
    await world.sweep()
    assert await world.labels(feature) == {"type: request"}
    assert not await world.app_comments(feature, "card")
    assert (await world.record(task)).kind == "task"
    assert "type: request" in await world.labels(task)
    [request] = await world.lead.get_all("/repos/acme/app/issues?labels=type:request")
    assert "Ship it?" in request["title"]
    listed = await world.run("--repo", "acme/app", cwd=tmp_path, token="dev", module="bot.openwork")
    assert "Some work" in listed.out, listed.err
    assert "Dark mode" not in listed.out


async def test_a_taken_name_leaves_the_state_on_the_card(world):
    await world.lead.send("POST", LABELS, name="state:ready", description="Ready to merge")
    await world.lead.send("POST", LABELS, name="type:report", description="A bug report")
    issue = await world.dev.open_issue()
    await world.dev.comment(issue, "/state ready")
    await world.advance(hours=2)
    await world.restart()
    await world.sweep()
    assert (await world.record(issue)).state == "ready"
    assert "state:ready" not in await world.labels(issue)
    issues = await world.lead.get_all("/repos/acme/app/issues")
    assert [it["labels"][0]["name"] for it in issues if it["number"] != issue.number] == [
        "next:operator"
    ]


async def test_a_command_corrected_by_an_edit_is_asked_for_anew(world):
    issue = await world.dev.open_issue()
    comment = await world.dev.comment(issue, "/prak 2d")
    await world.advance(seconds=20)
    path = f"/repos/acme/app/issues/comments/{comment['id']}"
    await world.dev.send("PATCH", path, body="/park 2d")
    await world.settle()
    await world.restart()
    slip, edit = await world.said(issue)
    assert "Did you mean `/park 2d`?" in slip
    assert "Post `/park 2d` in a new comment" in edit
    assert (await world.record(issue)).wake is None
