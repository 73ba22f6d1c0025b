"""Who gets into the inbox, and what they may see and do there."""

import asyncio
import logging
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from bot.config.settings import Settings
from bot.web.server import build_app, serving
from bot.web.signin import guesses
from bot.web.signin.guard import SIGN_IN, SignIn
from bot.web.signin.link_requests import request_for
from bot.web.signin.sessions import Session, Sessions
from bot.web.signin.viewer import CANNOT_APPROVE, Viewer
from contracts.core.refs import ItemRef
from contracts.notifications.sign_ins import Grant
from handlers.phone.acts import stamp_of
from tests.bot.web.browser import chromium
from tests.bot.web.sessions import link_for, visitor
from tests.scenarios.requests.steps import asked

TOKENS = {"WAKELINE_ANSWER_TOKEN": "lead=lead-secret qa=qa-secret"}
TELEGRAM = {"WAKELINE_TELEGRAM_TOKEN": "1:bot", "WAKELINE_TELEGRAM_CHATS": "lead=7"}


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
    async with serving(app) as url, visitor(url) as http:
        assert token is None or await sign_in(http, token) == 303
        yield http


async def sign_in(http, token, **headers):
    form = {"token": token}
    return (await http.post("/signin", data=form, headers=headers, allow_redirects=False)).status


async def me(http):
    reply = await http.get("/me")
    return await reply.json() if reply.ok else None


async def test_a_link_from_the_command_works_once_and_cannot_approve(world, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    args = ("inbox", "@Lead", "--print", "--url", world.app_url)
    ran = await world.run(*args, cwd=tmp_path, env=world.env)
    link = ran.out.strip()
    async with visiting(world.engine) as http:
        preview = await world.session.get(link)
        assert (preview.status, "Set-Cookie" in preview.headers) == (200, False)
        assert sorted(await asyncio.gather(sign_in(http, link), sign_in(http, link))) == [303, 401]
        viewer = await me(http)
    assert (viewer["login"], viewer["may_approve"]) == ("lead", False)
    assert link.partition("#")[2] not in caplog.text


async def test_a_link_ends_after_five_minutes_and_with_the_process(world):
    async with visiting(world.engine) as http:
        late = link_for(world, "lead")
        await world.advance(minutes=6)
        assert await sign_in(http, late) == 401
        assert await sign_in(http, used := link_for(world, "lead")) == 303
    await world.restart()
    async with visiting(world.engine) as http:
        assert await sign_in(http, used) == 401


async def test_only_the_apps_key_gets_a_link_and_only_one_that_cannot_approve(world):
    async with visiting(world.engine, link_for(world, "lead")) as http:
        [cookie] = http.cookie_jar
        signed = request_for("lead", world.engine.settings)
        for proof in ("", "lead-secret", cookie.value, signed[:-4]):
            headers = {"Authorization": f"Bearer {proof}"}
            assert (await http.post("/signin/links", headers=headers)).status == 401
        assert [await sign_in(http, it) for it in (signed, cookie.value)] == [401, 401]
        headers = {"Authorization": f"Bearer {signed}"}
        made = await http.post("/signin/links", headers=headers, json={"proof": "token"})
        assert await sign_in(http, (await made.json())["path"]) == 303
        assert not (await me(http))["may_approve"]


async def test_no_act_of_a_session_from_the_command_becomes_an_approval(team):
    pull = await team.codex.open_pull()
    _, request, _ = await asked(team, "/ask lead Drop the old format?")
    head, index = await team.head(pull), next(iter(team.engine.installations.values())).index
    code = team.engine.phone.code_for(index.get(ItemRef(pull.repo, pull.number)), "lead")

    async def act(http, verb, item=pull, **fields):
        items = f"{item}@{stamp_of(await team.record(item))}"
        form = {"form_token": (await me(http))["form_token"], "sha": head, "items": items}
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


async def test_a_session_ends_with_a_sign_out_and_after_a_week(world):
    async with visiting(world.engine, " lead-secret\n") as http:
        viewer, [cookie] = await me(http), http.cookie_jar
        assert (viewer["login"], viewer["may_approve"], cookie["httponly"]) == ("lead", True, True)
        assert await sign_in(http, link_for(world, "lead")) == 303
        assert await me(http) == viewer
        await http.post("/signout", data={"form_token": viewer["form_token"]})
        assert not list(http.cookie_jar)
        assert (await http.get("/me", cookies={cookie.key: cookie.value})).status == 401
        await sign_in(http, "lead-secret")
        await world.advance(days=6)
        assert await me(http)
        await world.advance(days=1, minutes=1)
        assert await me(http) is None


@pytest.mark.parametrize(
    ("proof", "change", "lasts"),
    [
        ("token", {}, True),
        ("token", {"WAKELINE_ANSWER_TOKEN": "lead=lead-secret qa=new"}, True),
        ("token", {"WAKELINE_ANSWER_TOKEN": "lead=new qa=qa-secret"}, False),
        ("token", {"WAKELINE_ANSWER_TOKEN": ""}, False),
        ("Telegram", {}, True),
        ("Telegram", {"WAKELINE_TELEGRAM_CHATS": "lead=8"}, False),
        ("Telegram", {"WAKELINE_TELEGRAM_TOKEN": "1:new"}, False),
    ],
)
def test_a_session_outlives_a_restart_but_not_its_secret(github, proof, change, lasts):
    before, after = (Sessions(Settings.of(github.env | TELEGRAM | it)) for it in ({}, change))
    cookie = before.begin(Grant(login="lead", proof=proof), 0)
    assert isinstance(after.read(cookie, 1), Session) == lasts


def test_the_apps_key_alone_signs_no_session_that_approves(github):
    keyed = Sessions(Settings.of(github.env | {"WAKELINE_ANSWER_TOKEN": ""}))
    real = Sessions(Settings.of(github.env))
    made = (keyed.begin(Grant(login="lead", proof=it), 0) for it in ("token", "Telegram"))
    nested = "e30." + "W1tb" * 2000 + ".e30"
    assert [real.read(it, 1) for it in (*made, "", "a.b.c", "é\udc80", nested)] == [None] * 6


async def test_a_form_needs_its_own_sessions_token_and_its_own_origin(world):
    async with visiting(world.engine, "qa-secret") as http:
        others = (await me(http))["form_token"]
        assert await sign_in(http, "lead-secret", Origin="http://127.0.0.1:1") == 403
        await sign_in(http, "lead-secret")
        own = (await me(http))["form_token"]
        for token, headers, status in [
            (own, {"Sec-Fetch-Site": "same-origin"}, 200),
            (own, {"Sec-Fetch-Site": "same-site"}, 403),
            (own, {"Origin": "null"}, 403),
            *((wrong, {}, 403) for wrong in ("", "é", others)),
        ]:
            reply = await http.post("/me", data={"form_token": token}, headers=headers)
            assert reply.status == status, (token, headers)
        assert (await http.post("/signout")).status == 403
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]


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
        assert await sign_in(http, link_for(world, "lead")) == 303
        monkeypatch.setattr(guesses, "WINDOW", 0)
        assert await sign_in(http, "lead-secret") == 303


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
    assert Viewer("lead", may_approve, "", {"acme/app": "write"}).refusal(verb, repo) == refusal


async def test_a_phone_gets_no_link_that_only_this_machine_could_open(world):
    def link(address):
        settings = Settings.of(world.env | {"WAKELINE_URL": address})
        return SignIn(world.engine, settings).link_for_phone("lead")

    own = ("", "http://localhost:3000", "http://127.0.0.2", "http://[::1]", "http://0.0.0.0")
    assert set(map(link, own)) == {None}
    assert link("https://w.example.com").startswith("https://w.example.com/signin#link.")


async def test_in_a_browser_a_link_takes_one_press_and_leaves_the_address(world):
    link = link_for(world, "lead")
    async with chromium() as browser:
        await browser.open(link)
        assert await browser.call("/url", "GET") == f"{world.app_url}/signin"
        await browser.click("#by-link button")
        await browser.read("body:not(:has(#by-link))")
        assert len(await browser.call("/cookie", "GET")) == 1
        await browser.open(link)
        await browser.click("#by-link button")
        assert "has been used" in await browser.read("[role=alert]")
