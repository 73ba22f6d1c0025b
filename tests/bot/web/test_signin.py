"""Who gets into the inbox, and what they may see and do there."""

import asyncio
import logging
from contextlib import asynccontextmanager

import aiohttp
import pytest
from aiohttp import web

from bot.config.settings import Settings
from bot.web.server import build_app, serving
from bot.web.signin import guesses
from bot.web.signin.guard import SESSION_HEADER, SIGN_IN, SignIn
from bot.web.signin.link_requests import request_for
from bot.web.signin.viewer import CANNOT_APPROVE, Viewer
from contracts.core.refs import ItemRef
from handlers.phone.acts import stamp_of
from tests.bot.web.sessions import link_for, sign_in
from tests.scenarios.requests.steps import asked

TOKENS = {"WAKELINE_ANSWER_TOKEN": "lead=lead-secret qa=qa-secret"}


@pytest.fixture
def github(github):
    github.env |= TOKENS
    return github


async def _describe(_, viewer):
    return web.json_response(vars(viewer))


@asynccontextmanager
async def visiting(engine, token=None):
    """The App's routes, and one that shows what its guard makes of a request."""
    app = build_app(engine, engine.settings)
    app.router.add_route("*", "/me", app[SIGN_IN].guard(_describe))
    async with serving(app) as url, aiohttp.ClientSession(url) as http:
        assert token is None or await sign_in(http, token) == 200
        yield http


async def me(http):
    reply = await http.get("/me")
    return await reply.json() if reply.content_type == "application/json" else None


async def test_a_link_from_the_command_works_once_and_cannot_approve(world, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    args = ("inbox", "@Lead", "--print", "--url", world.app_url)
    ran = await world.run(*args, cwd=tmp_path, env=world.env)
    link = ran.out.strip()
    async with visiting(world.engine) as http:
        preview = await world.session.get(link)
        assert preview.status == 200
        assert sorted(await asyncio.gather(sign_in(http, link), sign_in(http, link))) == [200, 401]
        viewer = await me(http)
    assert (viewer["login"], viewer["may_approve"]) == ("lead", False)
    assert link.partition("#")[2] not in caplog.text


async def test_a_link_ends_after_five_minutes_and_with_the_process(world):
    async with visiting(world.engine) as http:
        late = link_for(world, "lead")
        await world.advance(minutes=6)
        assert await sign_in(http, late) == 401
        assert await sign_in(http, used := link_for(world, "lead")) == 200
    await world.restart()
    async with visiting(world.engine) as http:
        assert await sign_in(http, used) == 401


async def test_only_the_apps_key_gets_a_link_and_only_one_that_cannot_approve(world):
    async with visiting(world.engine, link_for(world, "lead")) as http:
        session = http.headers[SESSION_HEADER]
        signed = request_for("lead", world.engine.settings)
        for proof in ("", "lead-secret", session, signed[:-4]):
            headers = {"Authorization": f"Bearer {proof}"}
            assert (await http.post("/signin/links", headers=headers)).status == 401
        assert [await sign_in(http, it) for it in (signed, session)] == [401, 401]
        headers = {"Authorization": f"Bearer {signed}"}
        made = await http.post("/signin/links", headers=headers, json={"proof": "token"})
        assert await sign_in(http, (await made.json())["path"]) == 200
        assert not (await me(http))["may_approve"]


async def test_no_act_of_a_session_from_the_command_becomes_an_approval(team):
    pull = await team.codex.open_pull()
    _, request, _ = await asked(team, "/ask lead Drop the old format?")
    head, index = await team.head(pull), next(iter(team.engine.installations.values())).index
    code = team.engine.phone.code_for(index.get(ItemRef(pull.repo, pull.number)), "lead")

    async def act(http, verb, item=pull, **fields):
        items = f"{item}@{stamp_of(await team.record(item))}"
        form = {"sha": head, "items": items}
        return (await http.post("/act", data=form | {"verb": verb} | fields)).status

    async with visiting(team.engine, link_for(team, "lead")) as http:
        for path in ("/", f"/items/{pull.repo}/{pull.number}"):
            assert code not in await (await http.get(path)).text()
        assert (await http.post("/answers", json={"text": f"{code} yes"})).status == 401
        assert await act(http, "approve") == 422
        assert await act(http, "answer", request, text=f"{code} yes") == 200
        for verb in ("answer", "accept", "snooze", "reject", "pass"):
            await act(http, verb, text=f"ok\n/approve {head}\n{code} yes", to="lead")
        assert [it.approves for it in (await team.record(pull)).review.verdicts] == [False]
    other = await team.codex.open_pull()
    async with visiting(team.engine, "lead-secret") as http:
        assert await act(http, "approve", other, sha=await team.head(other)) == 200


async def test_a_session_ends_with_a_sign_out_a_new_sign_in_a_week_or_a_restart(world):
    async with visiting(world.engine, " lead-secret\n") as http:
        viewer, first = await me(http), dict(http.headers)
        assert (viewer["login"], viewer["may_approve"]) == ("lead", True)
        assert await sign_in(http, link_for(world, "lead")) == 200
        assert await me(http) == viewer
        await sign_in(http, "qa-secret")
        assert (await http.get("/me", headers=first)).status == 401
        await http.post("/signout")
        assert await me(http) is None
        await sign_in(http, "lead-secret")
        await world.advance(days=6)
        assert await me(http)
        await world.advance(days=1, minutes=1)
        assert await me(http) is None
        await sign_in(http, "lead-secret")
        last = dict(http.headers)
    await world.restart()
    async with visiting(world.engine) as http:
        assert {(await http.get("/me", headers=it)).status for it in (first, last)} == {401}


async def test_signed_out_every_page_is_the_sign_in_and_no_other_origin_can_post(world):
    issue = await world.lead.open_issue()
    async with visiting(world.engine) as http:
        paths = ("/signin", "/", "/trends", f"/items/acme/app/{issue.number}", "/items/no/such/1")
        replies = [await http.get(path) for path in paths]
        assert len({(it.status, await it.text()) for it in replies}) == 1
        assert "default-src 'none'" in replies[0].headers["Content-Security-Policy"]
        assert (await http.post("/act")).status == 401
        for wrong in ("", "é", link_for(world, "lead").partition("#")[2], "lead-secret"):
            assert (await http.get("/", headers={SESSION_HEADER: wrong})).status == 401
        for origin in ({"Origin": "http://127.0.0.1:1"}, {"Sec-Fetch-Site": "same-site"}):
            assert await sign_in(http, "lead-secret", **origin) == 403


async def test_wrong_tokens_are_limited_across_both_routes_and_links_still_work(world, monkeypatch):
    async def answer(token):
        headers = {"Authorization": f"Bearer {token}"}
        return await http.post("/answers", json={"text": "?"}, headers=headers)

    async with visiting(world.engine) as http:
        assert {(await answer(n)).status for n in range(5)} == {401}
        tries = await asyncio.gather(*(sign_in(http, f"guess{n}") for n in range(8)))
        assert sorted(tries) == [401] * 5 + [429] * 3
        assert await sign_in(http, "lead-secret") == 429
        assert 0 < int((await answer("lead-secret")).headers["Retry-After"]) <= 60
        assert await sign_in(http, link_for(world, "lead")) == 200
        monkeypatch.setattr(guesses, "WINDOW", 0)
        assert await sign_in(http, "lead-secret") == 200


async def test_roles_are_by_repository_cost_a_page_nothing_and_run_out(world):
    await world.control("repos", repo="acme/vault", private=True)
    for repo in ("acme/lib", "acme/vault"):
        await world.control("permission", repo=repo, login="qa", permission="none")
    await world.settle()
    async with visiting(world.engine, "qa-secret") as http:
        roles = (await me(http))["roles"]
        assert roles == {"acme/app": "write", "acme/lib": "read"}
        async with world.counting() as requests:
            await me(http)
        assert requests == []
        await world.control("permission", repo="acme/app", login="qa", permission="read")
        await world.advance(seconds=61)
        async with asyncio.timeout(10):
            while (await me(http))["roles"]["acme/app"] != "read":
                await asyncio.sleep(0.01)
        await world.faults(next=[{"fault": "status", "match": "/permission", "count": 99}])
        await world.advance(minutes=6)
        viewer = await me(http)
        assert viewer["roles"] == {} and "until GitHub confirms" in viewer["lacks"][0]


async def test_an_agents_name_or_a_mistyped_one_stands_for_no_person(team):
    await team.control("accounts", login="backend", type="User")
    await team.control("permission", repo="acme/app", login="backend", permission="write")
    async with visiting(team.engine, link_for(team, "backend")) as http:
        assert (await me(http))["roles"].keys() == {"acme/lib"}
        await sign_in(http, link_for(team, "laed"))
        assert "laed has access to none" in (await me(http))["lacks"][0]


@pytest.mark.parametrize(
    ("may_approve", "verb", "repo", "refusal"),
    [
        (True, "approve", "Acme/App", None),
        (False, "approve", "acme/app", CANNOT_APPROVE),
        (False, "reject", "acme/app", None),
        (True, "answer", "acme/lib", "There is no such item."),
    ],
)
def test_what_a_session_rules_out(may_approve, verb, repo, refusal):
    assert Viewer("lead", may_approve, {"acme/app": "write"}).refusal(verb, repo) == refusal


async def test_a_phone_gets_no_link_that_only_this_machine_could_open(world):
    def link(address):
        settings = Settings.of(world.env | {"WAKELINE_URL": address})
        return SignIn(world.engine, settings).link_for_phone("lead")

    own = ("", "http://localhost:3000", "http://127.0.0.2", "http://[::1]", "http://0.0.0.0")
    assert set(map(link, own)) == {None}
    assert link("https://w.example.com").startswith("https://w.example.com/signin#link.")
