"""An upgrade by itself moves no item, voids no approval and sends no message."""

from functools import partial
from types import SimpleNamespace

import pytest

from bot.ledger.replays import replay_paths
from contracts.ledger.card import FORMAT, RULES
from contracts.policy.parser import parse_policy
from handlers.notifications.state import approval_terms, turn_of
from tests.bot.notify.conftest import github, services
from tests.formats.releases import first_release, reworded_release, run, sweep
from tests.replaying import export
from tests.scenarios.claims.steps import ready_task
from tests.scenarios.requests.steps import requests_in
from tests.world import AGENTS

__all__ = ["github", "services"]

POLICY = AGENTS + "review: {reviewers: [qa]}\ndurations: {lease: 30d}\n"


async def busy_repository(world, let_it_work):
    """Items at every stage, some of them stalled, and a report that has been announced."""
    await world.set_policy(POLICY)
    it = SimpleNamespace(
        queued=await ready_task(world),
        claimed=await ready_task(world),
        flawed=await ready_task(world, body="No headings."),
        asking=await world.dev.open_issue(),
        dead=await world.dev.open_issue(labels=["next:qa", "wake:someday"]),
        locked=await world.dev.open_issue(labels=["next:lead", "wake:now"]),
        approved=await world.dev.open_pull(),
        rejected=await world.dev.open_pull(),
        waiting=await world.dev.open_pull(),
    )
    await world.codex.comment(it.claimed, "/claim")
    await world.codex.comment(it.asking, "/ask lead Which region?")
    await let_it_work()
    [it.request] = await requests_in(world)
    await world.qa.comment(it.approved, f"/approve {await world.head(it.approved)}")
    await world.qa.review(it.rejected, "REQUEST_CHANGES", "It has no test.")
    await world.lead.send("PUT", f"{it.locked.path}/lock")
    await let_it_work()
    await world.set_policy(POLICY + "colour: red\n")
    await world.advance(days=3)
    await let_it_work()
    return it


async def what_people_see(world, it, services):
    items = await world.lead.get_all("/repos/acme/app/issues?state=all")
    records = {name: await world.record(item) for name, item in vars(it).items()}
    return {
        "items": {
            item["number"]: (item["state"], item["comments"], [n["name"] for n in item["labels"]])
            for item in items
        },
        "checks": [await world.check(pull) for pull in (it.approved, it.rejected, it.waiting)],
        "turns": {name: (record.state, turn_of(record)) for name, record in records.items()},
        "verdicts": records["approved"].review.verdicts,
        "approval code": approval_terms(records["waiting"], "qa"),
        "messages": {name: list(texts) for name, texts in services.got.items()},
    }


@pytest.fixture
def first(tmp_path):
    return first_release(tmp_path / "first")


async def test_from_the_first_release(github, services, first, tmp_path):
    world = github
    it = await busy_repository(world, partial(sweep, first, world))
    before = await what_people_see(world, it, services)
    assert before["checks"] == ["success", "failure", "pending"]
    assert before["messages"]["lead"] and await world.reports()

    world.sandbox.requests.clear()
    await world.start()
    await world.advance(hours=2)  # Past the pause between announcements.
    assert await what_people_see(world, it, services) == before
    rewritten = [name for name, item in vars(it).items() if (await world.stored(item)).version > 1]
    assert rewritten == ["approved"]  # It notes who pushed, since the first release did not ask.
    writes = [each for each in world.sandbox.requests if each.by_app and each.is_write]
    [report] = await world.reports()
    assert {each.fields or each.path for each in writes if not each.route.startswith("/app")} == {
        ("updateIssueComment",),
        f"/repos/acme/app/issues/{report['number']}",  # Its advice names a new policy key.
    }

    await world.codex.comment(it.claimed, "/renew")
    card = await world.stored(it.claimed)
    assert (card.version, {entry.rules for entry in card.ledger}) == (FORMAT, {1, RULES})
    (tmp_path / "all.jsonl").write_text(await export(world), "utf-8")
    replays = replay_paths([tmp_path / "all.jsonl"], parse_policy(POLICY))
    assert (replays.passed, replays.items, replays.notes) == (True, len(vars(it)), [])
    assert replays.other_rules == []
    ran = await run(first, world, "why", it.claimed)
    assert f"format {FORMAT} and this release reads 1. Upgrade Wakeline" in ran.out


async def test_to_a_release_that_rewords_every_sentence(github, services, tmp_path):
    world = github
    it = await busy_repository(world, world.sweep_once)
    before = await what_people_see(world, it, services)
    await world.advance(hours=2)
    await sweep(reworded_release(tmp_path / "reworded"), world)
    [report] = await world.reports()
    assert "reworded" in report["body"]
    assert await what_people_see(world, it, services) == before
