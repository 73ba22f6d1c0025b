"""A reply from a phone is written on GitHub, and only then acknowledged."""

from contracts.core.markers import Relay, marked
from handlers.core.wording import words
from tests.bot.notify.conftest import BOT_TOKEN, CHAT, post, restart_with
from tests.scenarios.requests.steps import asked, question
from tests.world import AGENTS


async def test_several_answers_in_one_post_wake_the_asker_once_each(team, services):
    (task, first, one), (_, second, two) = await asked(team), await asked(team)
    for _ in range(2):
        status, body, _ = await post(team, f"{one.lower()} yes\r\n{two}: ask @qa first")
        assert (status, [it["item"] for it in body["answers"]]) == (200, [str(first), str(second)])
    assert (await question(team, second)).answer.text == "ask @qa first"
    [written] = await team.app_comments(second, "relay")
    assert "@qa" not in written["body"]
    assert "wake:now" in await team.labels(task)
    assert sum(f"turn on {task} " in message for message in services.got["codex"]) == 1


async def test_what_the_route_refuses(team):
    _, request, code = await asked(team)
    for text, token, status, why in [
        (f"{code} yes", "wrong", 401, "valid token"),
        ("x" * 70_000, "lead-secret", 413, "64 KiB"),
        (None, "lead-secret", 422, "text: Field required"),
        ("yes", "lead-secret", 422, "text: Give each code"),
        ("B0B yes", "lead-secret", 422, "Nothing open has this code"),
        (f"{code} yes", "qa-secret", 422, "It is for lead to answer"),
    ]:
        got, body, _ = await post(team, text, token)
        assert (got, why in body["error"]) == (status, True), body
    assert await team.app_comments(request, "relay") == []

    await team.faults(next=[{"fault": "lost_reply", "match": "POST /comments"}])
    status, _, headers = await post(team, f"{code} yes")
    assert (status, headers["Retry-After"]) == (503, "10")
    assert (await post(team, f"{code} yes"))[0] == 200
    assert len(await team.app_comments(request, "relay")) == 1

    await restart_with(team, answer_token="")
    assert (await post(team, f"{code} yes", ""))[0] == 404


async def test_one_mail_answers_several_requests(team):
    (_, first, one), (_, second, two) = await asked(team), await asked(team)
    await team.qa.comment(first, f"{two} yes")
    assert "was not taken" in (await team.said(first))[-1]
    await team.lead.comment(first, f"{one} yes\r\n{two} no\r\n\r\nSent from my iPhone")
    answers = [(await question(team, request)).answer for request in (first, second)]
    assert [(it.by, it.text) for it in answers] == [("lead", "yes"), ("lead", "no")]


async def test_a_code_in_two_installations_answers_neither(team, monkeypatch):
    monkeypatch.setattr("contracts.requests.answer_codes.CODES", ("K7Q",))
    await team.serve_also("lead")
    await team.control("repos", repo="lead/own", installed=False)
    await team.control("installations", account="lead", add=["lead/own"])
    await team.set_policy(AGENTS, "lead/own")
    _, ours, _ = await asked(team)
    _, own, _ = await asked(team, repo="lead/own", home="lead/own")
    status, body, _ = await post(team, "K7Q yes")
    assert (status, "Answer on GitHub" in body["error"]) == (422, True)
    await team.lead.comment(ours, "/resolve not needed")
    assert (await post(team, "K7Q yes"))[1]["answers"][0]["item"] == str(own)


async def needed(world, start="Approve", token="lead-secret"):
    """The code of the one thing that needs the person, and the whole text."""
    text = (await post(world, "?", token))[1]["text"]
    code, _, rest = text.partition(": ")
    assert rest.startswith(start) and rest.endswith(f"({code})"), text
    return code, text


async def test_an_approval_code_is_for_one_person_one_head_and_one_use(team):
    pull = await team.codex.open_pull()
    old, _ = await needed(team)
    await team.faults(webhooks_lost=1)
    head = await team.codex.push(pull)
    assert (await post(team, f"{old} yes"))[0] == 422
    await team.recover()
    code, _ = await needed(team)
    assert code != old

    forged = Relay(topic="approval", data={"account": "lead", "sha": head})
    await team.lead.comment(pull, f"{code} yes")
    await team.codex.comment(pull, marked("Approved", "relay", forged))
    assert "A comment cannot use such a code" in (await team.said(pull))[-1]
    assert (await post(team, f"{code} yes", "qa-secret"))[0] == 422
    assert (await post(team, f"{code} yes, if the tests pass"))[0] == 422
    assert await team.check(pull) == "pending"

    await team.restart()
    assert (await post(team, f"{code} yes"))[0] == 200
    assert await team.check(pull) == "success"
    await needed(team, f"Ready to merge: {pull}")
    await team.lead.comment(pull, f"/reject {head} on second thoughts")
    await team.restart()
    assert (await post(team, f"{code} yes"))[0] == 422
    assert await team.check(pull) == "failure"


async def test_a_lone_operator_rejects_and_approves_by_code(world):
    await world.set_policy("operators: [lead]\nactors: {hermes: {accounts: [lead]}}")
    pull = await world.lead.open_pull()
    code, _ = await needed(world)
    assert (await post(world, f"{code} no, it lacks tests"))[0] == 200
    assert await world.check(pull) == "failure"
    await world.lead.push(pull)
    code, _ = await needed(world)
    assert (await post(world, f"{code} Yes."))[0] == 200
    assert await world.check(pull) == "success"


async def test_telegram_both_ways_and_through_an_outage(world, services, monkeypatch):
    monkeypatch.setattr("bot.web.telegram.PAUSE", 0.1)
    await restart_with(
        world,
        channels=f"lead=tgram://{BOT_TOKEN}/{CHAT}",
        telegram_token=BOT_TOKEN,
        telegram_chats=f"lead={CHAT}",
    )
    task, request, code = await asked(world)
    await world.advance(minutes=10)
    [sent] = services.got[CHAT]
    await world.faults(next=[{"fault": "status", "status": 503, "match": "POST /comments"}])
    services.write(f"{code} no", chat=777)
    services.write(f"{code} no", forward_origin={"type": "hidden_user"})
    services.write("Yes", reply_to_message={"text": sent})
    await world.until(lambda: not services.updates)
    assert services.got[CHAT][1:] == [f"{code}: written on {request}."]
    assert services.got[777] == []
    assert len(await world.app_comments(request, "relay")) == 1
    assert "Yes" in words((await world.record(task)).wake.why)
