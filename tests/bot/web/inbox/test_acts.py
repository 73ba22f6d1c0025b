"""Each form, as the page gives it, through the relay to GitHub."""

from datetime import timedelta

from tests.bot.web.inbox.pages import POLICY, TOKEN, asked, claimed, form_on, needs_on, read, send
from tests.bot.web.sessions import signed_in


async def test_every_act_takes_effect(team):
    await team.set_policy(POLICY.replace("lanes: [backend]}", "lanes: [frontend]}"))
    left = await claimed(team, team.droid, "frontend")
    await team.advance(hours=6)
    _, request = await asked(team, "Which store?")
    result = await claimed(team)
    await team.codex.comment(result, "/handoff done It is cached")
    good, bad = await team.dev.open_pull(), await team.dev.open_pull()
    later, passed, closed = [
        await team.dev.open_issue(labels=["next:lead", "wake:now"]) for _ in "abc"
    ]
    await team.settle()
    acts = [
        ("send-back", left, {}, "Sent"),
        ("answer", request, {"text": "Redis,\r\nplease"}, "Answered"),
        ("accept", result, {}, "Accepted"),
        ("approve", good, {}, f"Approved {(await team.head(good))[:7]} of"),
        ("reject", bad, {"text": "No tests"}, f"Rejected {(await team.head(bad))[:7]} of"),
        ("snooze", later, {"choice": "next week"}, "Snoozed"),
        ("pass", passed, {"to": "qa"}, "Passed"),
        ("close", closed, {"text": "Not needed"}, "Closed"),
    ]

    async with signed_in(team, token=TOKEN) as http:
        html = await read(http)
        for verb, item, typed, done in acts:
            status, said = await send(http, form_on(html, verb, item), **typed)
            assert status == 200 and f"{done} {item}" in said, said
        await team.settle()
        after = await read(http)

    assert needs_on(after) == [("Stopped", "acme/app"), ("Merge", str(good))]
    assert (await team.record(left)).owner == "frontend"
    assert (await team.record(request)).request.question.answer.text == "Redis, please"
    assert (await team.record(result)).state == "done"
    assert [await team.check(good), await team.check(bad)] == ["success", "failure"]
    wake = (await team.record(later)).wake
    assert wake.at - wake.since > timedelta(days=6)
    assert (await team.record(passed)).owner == "qa"
    assert (await team.record(closed)).state == "cancelled"


async def test_a_refused_act_says_why_and_changes_nothing(team):
    pull, turn = (
        await team.dev.open_pull(),
        await team.dev.open_issue(labels=["next:lead", "wake:now"]),
    )
    await team.settle()
    async with signed_in(team, token=TOKEN) as http, signed_in(team) as machine:
        html, without = await read(http), await read(machine)
        approve, snooze = form_on(html, "approve", pull), form_on(html, "snooze", turn)
        assert 'class="approve"' not in without and "Sign in to approve" in without
        status, said = await send(machine, form_on(without, "reject", pull), verb="approve")
        assert status == 422 and "To approve, sign in with your answer token" in said

        head = await team.dev.push(pull)
        status, said = await send(http, approve)
        assert status == 409 and f"is now {head[:7]}. See what changed" in said

        status, said = await send(http, snooze, text="whenever <b>")
        assert status == 422 and "whenever" in said
        status, said = await send(http, snooze, verb="close", text="x" * 2001)
        assert status == 422 and "1 over the limit" in said

        for wrong in ({"verb": "merge"}, {"items": str(turn)}, {"items": "7@a"}, {"items": ""}):
            assert (await send(http, snooze | wrong))[0] == 400

    await team.control("permission", repo="acme/app", login="qa", permission="triage")
    await team.lead.comment(asked_of_qa := await team.lead.open_issue(), "/next qa Try it")
    await team.settle()
    async with signed_in(team, "qa") as triager:
        own = form_on(html := await read(triager), "snooze", asked_of_qa)
        assert 'class="close"' not in html
        assert [(await send(triager, it, text="2d"))[0] for it in (snooze, own)] == [422, 200]

    assert await team.check(pull) == "pending"
    assert (await team.record(turn)).wake.kind == "now"
