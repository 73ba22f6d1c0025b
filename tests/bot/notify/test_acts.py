"""A message is enough to act on, and every act goes through the one relay."""

import asyncio
import re

from yarl import URL

from bot.demo.people import Item
from contracts.core.refs import ItemRef
from contracts.notifications.acts import Act
from handlers.phone.acts import stamp_of
from tests.bot.notify.conftest import BOT_TOKEN, CHAT, post, restart_with
from tests.bot.notify.test_replies import needed
from tests.scenarios.claims.steps import claimed_task
from tests.scenarios.requests.steps import asked, question
from tests.world import AGENTS


async def check(world, pull, **result):
    head = await world.head(pull)
    await world.droid.send("POST", "/repos/acme/app/check-runs", name="ci", head_sha=head, **result)


async def test_an_approval_says_enough_and_a_stale_code_gets_the_new_one(team):
    task = await claimed_task(team)
    pull = await team.codex.open_pull("Cache it", files={"a.txt": "1\n2\n3\n", "b.txt": "4\n"})
    await check(team, pull, status="completed", conclusion="success")
    await team.codex.comment(task, f"/handoff done #{pull.number}")
    (old, text), read = await needed(team), await team.head(pull)
    assert "By codex, for #1 \u201cSome work\u201d. 2 files, +4 -0. Checks passed." in text

    head = await team.codex.push(pull)
    await check(team, pull, status="in_progress")
    status, body, _ = await post(team, f"{old} yes")
    assert (status, await team.app_comments(pull, "relay")) == (422, [])
    assert f"/acme/app/compare/{read[:7]}..{head[:7]}" in body["error"]
    assert "3 files, +5 -0. Checks are still running." in body["error"]
    new = re.search(r"\((\w{6})\)$", body["error"])[1]
    await team.lead.push(Item(pull.repo, 0, "release"))
    await team.codex.edit(pull, base="release")
    status, body, _ = await post(team, f"{new} yes")
    assert status == 422 and "now goes into release, and no longer into main" in body["error"]
    new = re.search(r"\((\w{6})\)$", body["error"])[1]
    assert (await post(team, f"{new} yes"))[0] == 200
    [verdict] = (await team.record(pull)).review.verdicts
    assert (verdict.sha, verdict.approves) == (head, True)


async def test_a_snooze_is_in_the_persons_zone_and_the_need_comes_back(team, services):
    await team.set_policy(AGENTS + "people: {lead: {timezone: Asia/Tokyo}}")
    pull = await team.codex.open_pull()
    _, request, code = await asked(team, "/ask lead Drop the old format?")
    await team.advance(minutes=10)
    [told] = services.got["lead"]
    review = re.search(r"(\w{6}): Approve", told)[1]
    status, body, _ = await post(team, f"{code} friday\n{review} later")
    assert status == 200 and re.search(r"comes back on Fri .* 09:00 JST", body["text"])
    assert "comes back on Fri" in (await post(team, f"{code} on Friday"))[1]["text"]
    assert (await question(team, request)).answer is None
    assert (await post(team, "what needs me?"))[1]["text"] == "Nothing needs you."
    await team.advance(hours=24, minutes=10)
    [again] = services.got["lead"][1:]
    assert again.startswith(f"{review}: Approve {pull}")


async def test_a_stopped_agents_work_goes_back_to_its_lane(world):
    await world.set_policy(AGENTS.rpartition("  droid")[0])
    tasks = [await claimed_task(world) for _ in range(2)]
    await world.advance(hours=3)
    code, text = await needed(world, "codex has stopped in acme/app.")
    assert "It left 2 items:" in text and f"/acme/app/issues/{tasks[1].number}" in text
    assert (await post(world, f"{code} yes"))[0] == 422
    status, body, _ = await post(world, f"{code} back")
    assert (status, body["text"]) == (200, f"{code}: sent back {tasks[0]}, {tasks[1]}.")
    assert {"state:ready", "next:backend"} <= await world.labels(tasks[0])
    await world.set_policy(AGENTS)
    await world.droid.comment(tasks[1], "/claim")
    assert "next:droid" in await world.labels(tasks[1])


async def on_telegram(world, **settings):
    chat = {"telegram_token": BOT_TOKEN, "telegram_chats": f"lead={CHAT}"}
    await restart_with(world, channels=f"lead=tgram://{BOT_TOKEN}/{CHAT}", **chat, **settings)


async def response_to(world, services, text=None, **more):
    if text:
        services.write(text, **more)
    await world.until(lambda: not services.updates)
    return services.got[CHAT][-1]


async def test_telegram_has_a_row_of_buttons_for_each_need(world, services):
    await on_telegram(world, url="http://localhost:3000")
    task, pull = await claimed_task(world), await world.droid.open_pull()
    await world.codex.comment(task, "/handoff done Nothing to change.")
    await world.advance(minutes=10)
    [markup] = services.markups
    await world.advance(minutes=1)
    rows = {row[0]["text"].split()[1]: row for row in markup["inline_keyboard"]}
    assert [button["text"] for button in rows["Approve"][1:]] == ["Reject", "Later"]

    services.press(rows["Approve"][0], by=777)
    services.press(rows["Accept"][0])
    services.press(rows["Approve"][1])
    await world.until(lambda: not services.updates)
    assert "state:done" in await world.labels(task)
    assert (await world.check(pull), services.presses) == ("pending", ["2", "3"])
    assert services.markups[0] == {"inline_keyboard": [rows["Approve"]]}
    assert services.markups[-1] == {"force_reply": True}

    prompt = {"reply_to_message": {"text": services.got[CHAT][-1]}}
    assert f"Approve {pull}" in await response_to(world, services, "/needs", **prompt)
    await response_to(world, services, "it lacks tests", **prompt)
    assert await world.check(pull) == "failure"
    assert "it lacks tests" in (await world.app_comments(pull, "relay"))[0]["body"]
    assert await response_to(world, services, "/needs") == "Nothing needs you."
    assert "localhost" not in await response_to(world, services, "/inbox")

    read, head = await world.head(pull), await world.droid.push(pull)
    await world.advance(minutes=10)
    assert f"compare/{read[:7]}..{head[:7]}" in services.got[CHAT][-1]
    await world.droid.push(pull)
    services.press(services.markups[-1]["inline_keyboard"][0][0])
    anew = await response_to(world, services)
    assert "not taken" in anew and await world.check(pull) != "success"
    await response_to(world, services, "yes", reply_to_message={"text": anew})
    assert await world.check(pull) == "success"


async def test_the_bot_sends_a_sign_in_link_that_a_preview_cannot_use_up(world, services):
    await on_telegram(world, url="https://wakeline.example")
    services.write("/inbox", chat=777)
    link = URL((await response_to(world, services, "/inbox")).split()[-1])
    assert (link.host, services.got[777], services.previews) == ("wakeline.example", [], [False])
    assert services.menu == ["needs", "inbox"]
    page, form = f"{world.app_url}{link.path_qs}", {"token": link.fragment}
    async with world.session.get(page) as preview:
        assert preview.status == 200
    for status in (200, 401):
        async with world.session.post(page, data=form) as reply:
            assert reply.status == status


async def test_the_relay_takes_a_person_an_item_and_an_act(team):
    issue, pull = await team.dev.open_issue(labels=["next:lead"]), await team.dev.open_pull()
    seen = stamp_of(await team.record(issue))

    async def outcome(account, item, verb, **more):
        act = Act(account=account, item=ItemRef(item.repo, item.number), verb=verb, via="inbox")
        return (await team.engine.receive_act(act.evolve(**more))).outcome

    twice = (outcome("lead", issue, "pass", to="qa", seen=seen) for _ in range(2))
    assert (await asyncio.gather(*twice))[0] == "taken"
    assert len(await team.app_comments(issue, "relay")) == 1
    assert (await team.record(issue)).owner == "qa"
    assert await outcome("lead", issue, "close", text="not needed", seen=seen) == "stale"
    assert await outcome("visitor", issue, "close", text="not needed") == "refused"
    assert await outcome("lead", issue, "close", text="not needed") == "taken"
    assert "state:cancelled" in await team.labels(issue)

    read, head = await team.head(pull), await team.dev.push(pull)
    assert await outcome("lead", pull, "approve", sha=read) == "stale"
    assert await outcome("dev", pull, "approve", sha=head) == "refused"
    assert await team.check(pull) == "pending"
    assert await outcome("lead", pull, "approve", sha=head) == "taken"
    assert await team.check(pull) == "success"
