import html
import json
import re
from types import SimpleNamespace

import pytest
from dotenv import dotenv_values
from yarl import URL

from bot.config.manifest import load_manifest
from bot.config.settings import Settings
from bot.github import GitHub
from bot.sandbox import Sandbox
from bot.web.setup.choices import Choices
from bot.web.setup.launch import Launch
from bot.web.setup.pages import Setup
from contracts.core.base import InputError
from tests.bot.web.browser import chromium

GITHUB = "https://github.com"
SELECT_ALL = "\ue009a\ue000"


@pytest.fixture
async def page(aiohttp_client, tmp_path):
    async with Sandbox(load_manifest()).running() as sandbox:
        env_file, said = tmp_path / ".env", []
        launch = Launch(port=8080, api_url=sandbox.url)
        setup = Setup(Settings.of({"GITHUB_API_URL": sandbox.url}), env_file, launch, said.append)
        client = await aiohttp_client(setup.app())
        link = f"/setup?token={setup.token}"
        yield SimpleNamespace(
            sandbox=sandbox, env_file=env_file, client=client, link=link, said=said
        )


async def confirmed_on_github(page, **form):
    """Fill in the form and confirm on GitHub. Returns where GitHub sends the browser."""
    text = await (await page.client.post(page.link, data={"login": "acme"} | form)).text()
    action, manifest = map(html.unescape, re.findall(r'(?:action|value)="([^"]*)"', text))
    confirmation = {"manifest": manifest, "name": json.loads(manifest)["name"]}
    reply = await page.client.session.post(action, data=confirmation, allow_redirects=False)
    return URL(reply.headers["Location"]).relative()


async def as_saved_app(page, route):
    saved = dotenv_values(page.env_file) | {"GITHUB_API_URL": page.sandbox.url}
    async with GitHub(Settings.of(saved)) as github:
        return await github.as_app().get(route)


async def test_in_a_browser_an_organisation_registers_and_installs_the_app(page):
    async with chromium() as browser:
        await browser.open(str(page.client.make_url(page.link)))
        await browser.type("#login", "acme")
        await browser.type("#url", "http://wakeline.example.com")
        await browser.click("button")
        assert "Use an https:// address" in await browser.read("#url:focus + div [role=alert]")
        await browser.type("#url", SELECT_ALL + str(page.client.make_url("/")))
        await browser.click("button")
        assert await browser.read("[name=name]", "value") == "Wakeline acme"
        await browser.click("button")
        again = f"GITHUB_API_URL={page.sandbox.url} wakeline serve --port 8080"
        assert await browser.read("main:not(:has([role=alert])) #again") == again
        await browser.open(await browser.read("#install", "href"))
        await browser.click("button")
        await browser.read("body:not(:has(form))")
    [installation] = await as_saved_app(page, "/app/installations")
    assert installation["account"]["login"] == "acme"
    assert installation["permissions"] == load_manifest()["default_permissions"]
    assert installation["events"] == load_manifest()["default_events"]
    hook = await as_saved_app(page, "/app/hook/config")
    assert hook["url"] == str(page.client.make_url("/webhook"))
    assert dotenv_values(page.env_file)["GITHUB_WEBHOOK_SECRET"]


async def test_a_person_on_a_laptop_gets_an_app_that_polls(page):
    done = await page.client.get(await confirmed_on_github(page, kind="person", login="lead"))
    assert "wakeline serve --port 8080 --poll" in await done.text()
    app = await as_saved_app(page, "/app")
    assert (app["owner"]["login"], app["events"]) == ("lead", [])


async def test_the_credentials_are_private_and_earlier_settings_are_kept(page):
    page.env_file.write_text("GITHUB_APP_ID=\nWAKELINE_ANSWER_TOKEN=lead=secret")
    page.env_file.chmod(0o644)
    done = await page.client.get(await confirmed_on_github(page))
    assert "PRIVATE KEY" not in await done.text()
    assert page.env_file.stat().st_mode & 0o777 == 0o600
    assert dotenv_values(page.env_file)["WAKELINE_ANSWER_TOKEN"] == "lead=secret"
    assert (await as_saved_app(page, "/app"))["name"] == "Wakeline acme"


@pytest.mark.parametrize("path", ["/", "/setup", "/setup?token=", "/setup?token=é"])
async def test_nothing_opens_without_the_token(page, path):
    assert (await page.client.get(path)).status == 403
    assert (await page.client.post(path, data={"login": "acme"})).status in (403, 405)


async def test_a_redirect_with_another_state_saves_nothing(page):
    back = await confirmed_on_github(page)
    reply = await page.client.get(back.update_query(state="other"))
    assert (reply.status, "GitHub has created an App" in await reply.text()) == (403, True)
    assert not page.env_file.exists()


async def test_once_credentials_exist_the_page_is_gone(page):
    back = await confirmed_on_github(page)
    assert (await page.client.get(back)).status == 200
    assert [(await page.client.get(path)).status for path in (back, page.link)] == [403, 403]


async def test_if_saving_fails_a_reload_still_has_the_key(page):
    back = await confirmed_on_github(page)
    page.env_file.symlink_to(page.env_file.with_name("missing") / "env")
    text = await (await page.client.get(back)).text()
    where = f"{page.sandbox.url}/organizations/acme/settings/apps/wakeline-acme/advanced"
    assert "Cannot write" in text and f'href="{where}"' in text and where in page.said[-1]
    page.env_file.unlink()
    assert (await page.client.get(back)).status == 200
    assert (await as_saved_app(page, "/app"))["name"] == "Wakeline acme"


async def test_an_app_that_github_made_for_another_owner_gets_a_warning(page):
    done = await page.client.get(await confirmed_on_github(page, kind="person", login="dev"))
    text = await done.text()
    assert "under lead, not dev" in text
    assert f"{page.sandbox.url}/settings/apps/wakeline-dev/advanced" in text


async def test_an_app_that_may_be_left_behind_is_named_at_every_later_step(page):
    apps = f"{page.sandbox.url}/organizations/acme/settings/apps"
    assert apps not in await (await page.client.get(page.link)).text()
    await confirmed_on_github(page)
    assert f"delete it at {apps}" in page.said[-1]
    assert f'href="{apps}"' in await (await page.client.get(page.link)).text()
    done = await page.client.get(await confirmed_on_github(page, kind="person", login="lead"))
    assert f'href="{apps}"' in await done.text()


@pytest.mark.parametrize(
    ("launch", "command"),
    [
        (Launch(), "wakeline serve"),
        (Launch("0.0.0.0", 81, True), "wakeline serve --host 0.0.0.0 --port 81 --poll"),
        (Launch(exported={"XDG_CONFIG_HOME": "/a b"}), "XDG_CONFIG_HOME='/a b' wakeline serve"),
    ],
)
def test_the_command_for_next_time_starts_the_same_server(launch, command):
    assert launch.again == command


async def test_a_code_that_github_does_not_know_is_explained(page):
    back = await confirmed_on_github(page)
    reply = await page.client.get(back.update_query(code="expired"))
    assert (reply.status, "404 Not Found" in await reply.text()) == (502, True)


async def test_a_mistake_is_shown_and_what_was_typed_stays_text(page):
    reply = await page.client.post(page.link, data={"login": '"><b>'})
    assert reply.status == 400
    assert 'value="&#34;&gt;&lt;b&gt;"' in await reply.text()


@pytest.mark.parametrize(
    "typed", ["w.example.com", " https://w.example.com/ ", "https://w.example.com/webhook"]
)
def test_an_account_and_an_address_are_read_as_people_paste_them(typed):
    choices = Choices.read({"login": f"{GITHUB}/acme/", "url": typed}, GITHUB)
    assert choices == Choices("acme", True, "https://w.example.com")


@pytest.mark.parametrize(
    ("reason", "addresses"),
    [
        ("cannot reach", "localhost:3000,http://127.0.0.1,https://192.168.1.4,mac.local,[::1]"),
        ("in the form", "ftp://a.io,a.io/x\nA=b,wakeline,not a url,https//a.io,https:/a.io"),
        ("in the form", "https://https://a.io,a..io,.io,-a.io,a_b.io,a.io:99999,1.2.3,me@a.io"),
        ("Use an https", "http://wakeline.example.com,HTTP://a.io/webhook"),
    ],
)
def test_an_address_that_github_could_not_use_is_refused(reason, addresses):
    for typed in addresses.split(","):
        with pytest.raises(InputError, match=reason):
            Choices.read({"login": "acme", "url": typed}, GITHUB)


def test_an_enterprise_server_can_reach_a_private_address():
    choices = Choices.read({"login": "acme", "url": "10.0.0.7:8443/bot"}, "https://git.example.com")
    assert choices.public_url == "https://10.0.0.7:8443/bot"
