"""When an item from before the installation is announced, and when it is not."""

from bot.engine.controllers.item_writer import ItemWriter
from tests.scenarios.report.test_report import announcements, text
from tests.world import AGENTS


async def test_enrolling_an_old_pull_request_announces_nothing(world, monkeypatch):
    async with world.outage():
        pull = await world.dev.open_pull()
        now = (await world.control("clock", advance=3 * 86400))["now"]
        await world.control("installations", account="acme", created_at=now)
    assert "`no-owner`" in await text(world)
    apply = ItemWriter.apply

    async def after_the_report(self, *args):
        """The report is written between the commit and the labels."""
        [installation] = world.engine.installations.values()
        reports = installation.repo_named(pull.repo).reports
        await world.until(lambda: not reports.is_open)
        await apply(self, *args)

    monkeypatch.setattr(ItemWriter, "apply", after_the_report)
    await world.qa.comment(pull, "Is this still wanted?")
    assert "next:operator" in await world.labels(pull)
    await world.let_messages_go()
    assert await announcements(world) == []
    assert await world.reports() == []


async def test_another_bots_comment_or_label_does_not_enrol_an_old_pull_request(world):
    async with world.outage():
        pull = await world.dev.open_pull()
        now = (await world.control("clock", advance=3600))["now"]
        await world.control("installations", account="acme", created_at=now)
    await world.droid.comment(pull, "This pull request is stale.")
    await world.droid.label(pull, "stale")
    await world.sweep()
    assert await world.app_comments(pull, "card") == []
    await world.dev.comment(pull, "No, it is not.")
    assert "next:operator" in await world.labels(pull)


async def test_an_agents_close_of_an_older_issue_is_news(world):
    await world.set_policy(AGENTS)
    async with world.outage():
        issue = await world.dev.open_issue()
        now = (await world.control("clock", advance=3600))["now"]
        await world.control("installations", account="acme", created_at=now)
    await world.advance(minutes=1)
    await world.codex.edit(issue, state="closed")
    await world.let_messages_go()
    [announcement] = await announcements(world)
    assert "`unverified-close`" in announcement
