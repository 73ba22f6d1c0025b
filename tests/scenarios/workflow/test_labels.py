"""Labels as input and output, and which items the App writes on."""


async def repo_labels(world):
    await world.settle()
    return {label["name"]: label for label in await world.lead.get_all("/repos/acme/app/labels")}


async def test_the_newest_label_of_a_family_replaces_the_others(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:3d", "type: bug", "state:odd"])
    await world.dev.label(issue, "next:lead")
    assert await world.labels(issue) == {
        "state:backlog",
        "next:lead",
        "wake:3d",
        "type: bug",
        "state:odd",
    }


async def test_a_label_is_created_with_a_colour_and_a_description(world):
    await world.dev.comment(await world.dev.open_issue(), "/next qa")
    labels = await repo_labels(world)
    assert (labels["wake:now"]["color"], labels["next:qa"]["description"]) == (
        "fbca04",
        "qa acts next",
    )
    assert "state:done" not in labels


async def test_an_existing_label_is_matched_whatever_its_case_and_spaces(world):
    await world.lead.send("POST", "/repos/acme/app/labels", name="State: In Review")
    issue = await world.dev.open_issue(labels=["area/api 🚀", "Next : QA"])
    await world.dev.comment(issue, "/state in review")
    assert await world.labels(issue) == {"State: In Review", "area/api 🚀", "Next : QA"}
    assert (await world.record(issue)).owner == "qa"
    assert "state:in-review" not in await repo_labels(world)


async def test_a_label_deleted_behind_the_apps_back_is_created_again(world):
    await world.dev.comment(await world.dev.open_issue(), "/next qa")
    await world.faults(webhooks_lost=1)
    await world.lead.send("DELETE", "/repos/acme/app/labels/wake:now")
    await world.faults(webhooks_lost=0)
    issue = await world.dev.open_issue()
    await world.dev.comment(issue, "/next qa")
    await world.recover()
    assert "wake:now" in await world.labels(issue)
    assert len(await world.told(issue)) == 1


async def test_a_label_added_between_our_read_and_our_write_survives(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:3d"])
    await world.settle()
    [installation] = world.engine.installations.values()

    async def meddle():
        await world.qa.label(issue, "bug")

    installation.gateway.before_write = meddle
    await world.dev.comment(issue, "/next lead")
    assert await world.labels(issue) == {"state:backlog", "next:lead", "wake:now", "bug"}


async def test_prefixes_are_configurable(world):
    await world.set_policy("labels: {next: owner, wake: due, state: status, stalled: stuck}")
    issue = await world.dev.open_issue(labels=["owner:qa", "next:release"])
    await world.advance(minutes=16)
    assert await world.labels(issue) == {"status:backlog", "owner:qa", "next:release", "stuck"}


async def test_a_native_issue_type_enrols_and_needs_no_label(world):
    task = await world.dev.open_issue(type="Task")
    bug = await world.dev.open_issue(type="Bug")
    assert (await world.labels(task), await world.labels(bug)) == ({"state:backlog"}, set())


async def test_a_sole_assignee_is_the_owner_of_an_enrolled_item(world):
    sole = await world.dev.open_issue(labels=["wake:3d"], assignees=["qa"])
    pair = await world.dev.open_issue(labels=["wake:3d"], assignees=["qa", "dev"])
    assert await world.labels(sole) == {"state:backlog", "next:qa", "wake:3d"}
    assert await world.labels(pair) == {"state:backlog", "wake:3d"}


async def test_installing_on_a_backlog_writes_on_none_of_it(github):
    await github.set_policy("routes: [{next: qa}]")
    old = await github.dev.open_issue()
    await github.dev.comment(old, "/close this was for another bot")
    pull = await github.dev.open_pull()
    now = (await github.control("clock", advance=3600))["now"]
    await github.control("installations", account="acme", created_at=now)
    await github.start()
    new = await github.dev.open_issue()
    assert (await github.labels(old), await github.labels(pull)) == (set(), set())
    assert "next:qa" in await github.labels(new)


async def test_the_app_stops_when_another_bot_restores_each_label_that_it_removes(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:3d"])
    await world.dev.label(issue, "next:lead")
    for rounds in range(10):  # noqa: B007
        missing = {"next:qa", "next:lead"} - await world.labels(issue)
        if not missing:
            break
        await world.droid.label(issue, *missing)
    assert rounds == 3
    await world.advance(minutes=16)
    assert await world.codes(issue) == {"unwritable"}
    await world.dev.comment(issue, "/next dev 2d")
    assert await world.labels(issue) == {"state:backlog", "next:dev", "wake:time"}
