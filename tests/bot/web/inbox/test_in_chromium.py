"""The inbox in a real browser, under its own content security policy."""

from aiohttp import web

from bot.demo import busy_day
from bot.demo.inbox import running_demo
from bot.web.server import serving
from tests.bot.web.inbox.pages import TOKEN, asked
from tests.bot.web.inbox.tab import CONTROL, ENTER, ESCAPE, LAPTOP, PHONE, TAB, tab_at
from tests.bot.web.sessions import link_for

KINDS = "[...document.querySelectorAll('.kind')].map(it => it.textContent).join()"


async def test_the_demo_has_things_to_act_on_and_axe_finds_no_fault(monkeypatch):
    monkeypatch.setattr(busy_day, "SHIPPED", busy_day.SHIPPED[-1:])  # Each takes half a second.
    async with running_demo() as demo, tab_at(demo.link) as tab:
        assert await tab.run(f"return {KINDS}") == "Review,Question,Stopped,Merge"
        story = await tab.read("#waiting li:nth-child(2) a", "href")
        await look(tab)
        await tab.click(".review .more")
        await look(tab)
        for url, part in ((story, "#tree"), (f"{demo.stage.app_url}/trends", "#waits rect")):
            await tab.open(url)
            await tab.read(part)
            await look(tab)


async def look(tab):
    for size, theme in ((LAPTOP, "light"), (PHONE, "dark")):
        await tab.show(size, theme)
        assert await tab.faults() == []


async def test_it_updates_by_itself_and_loses_nothing(team):
    _, request = await asked(team, "Which store?")
    async with tab_at(link := link_for(team, "lead", "token")) as tab:
        await tab.type(".question textarea", "Redis, with")

        # A row arrives above the one in use.
        pull = await team.dev.open_pull()
        for _ in range(2):
            await team.dev.comment(await team.dev.open_issue(), f"/park #{pull.number}")
        await team.settle()
        await tab.refresh()
        await tab.until(f"{KINDS} == 'Review,Question'")
        await tab.press("!")
        assert await tab.read(".question textarea", "value") == "Redis, with!"

        # GitHub fails, and the answer stays to be sent again.
        await team.faults(next=[{"fault": "status", "status": 403, "match": "POST /comments"}])
        await tab.press(CONTROL, ENTER)
        assert await tab.read(".question [role=alert]")
        await tab.press(CONTROL, ENTER)
        await tab.until(f"{KINDS} == 'Review'")
        assert await tab.read("#toast") == f"Answered {request}."
        assert (await team.record(request)).request.question.answer.text == "Redis, with!"
        assert await tab.run("return document.activeElement.matches('.review')")

        await a_push_is_not_approved_unseen(team, tab, pull)
        await another_port_gets_nothing(tab)
        await signing_out_and_in_again(team, tab, link, pull)


async def a_push_is_not_approved_unseen(team, tab, pull):
    first = await team.head(pull)
    await tab.click("[data-approves]")
    second = await team.dev.push(pull)
    await team.settle()
    await tab.refresh()
    await tab.click("form.approve button")
    assert f"is now {second[:7]}" in await tab.read(".sheet [role=alert]")
    assert await team.check(pull) == "pending"

    await tab.press(ESCAPE)
    await tab.refresh()
    await tab.until("document.querySelector('[data-approves]').disabled")
    assert (await tab.read(".moved a", "href")).endswith(f"/compare/{first}..{second}")
    await tab.run("addEventListener('click', it => it.target.target && it.preventDefault())")
    await tab.click(".moved a")
    await tab.until("!document.querySelector('[data-approves]').disabled")
    await tab.click("[data-approves]")
    await tab.click("form.approve button")
    await tab.until(f"{KINDS} == 'Merge'")
    assert await team.check(pull) == "success"


async def another_port_gets_nothing(tab):
    """Such as an agent's dev server, which the person opens to look at its work."""
    received = []

    async def preview(request):
        received.append(request.headers)
        return web.Response(text="<h1>Preview</h1>", content_type="text/html")

    session = await tab.run("return localStorage['Wakeline-Session']")
    app = web.Application()
    app.router.add_get("/", preview)
    async with serving(app) as url:
        await tab.open(url)
        assert await tab.run("return document.cookie + localStorage.length") == "0"
    assert received and not any("Cookie" in it or session in str(it) for it in received)
    assert await tab.devtools("Storage.getCookies") == {"cookies": []}


async def signing_out_and_in_again(team, tab, link, pull):
    await tab.open(link)
    await tab.click("#by-link:not([hidden]) button")
    assert "has been used" in await tab.read("#problem:not(:empty)")
    assert await tab.run("return location.hash") == ""
    await tab.open(team.app_url)
    await tab.click("#sign-out")
    await tab.read("main:not([hidden]) #token")
    await tab.open(f"{team.app_url}/items/{pull.repo}/{pull.number}")
    await tab.type("main:not([hidden]) #token", TOKEN + ENTER)
    assert str(pull) in await tab.read("#about")


async def test_keys_and_a_tap_beside_a_sheet(team):
    _, request = await asked(team, "May I drop the table?")
    turn = await team.dev.open_issue(labels=["next:lead", "wake:now"])
    await team.settle()
    async with tab_at(link_for(team, "lead")) as tab:
        await tab.show(PHONE)
        for key in ("j", "j", "j", "k", TAB, TAB, TAB, TAB, ENTER):
            await tab.press(key)
        await tab.read(".turn :popover-open")
        await tab.tap("[value=yes]")
        assert not await tab.run("return document.querySelector(':popover-open, [aria-busy]')")

        await tab.click(".turn .more")
        for key in (TAB, TAB, TAB, ENTER):
            await tab.press(key)
        await tab.until(f"{KINDS} == 'Question'")
        assert (await team.record(turn)).wake.at.hour == 9
        assert (await team.record(request)).request.question.answer is None

        # Somebody else settles it meanwhile, and the draft stays until it is cleared.
        await tab.click("[popovertarget$=answer]")
        await tab.press("n"), await tab.press(ESCAPE)
        await team.lead.comment(request, "/answer No")
        await team.settle()
        await tab.refresh()
        assert await tab.read(".gone textarea", "value") == "n"
        await tab.run("document.querySelector('textarea').value = ''")
        await tab.refresh()
        assert "Nothing needs you" in await tab.read("#empty")
        assert await tab.faults() == []
        await team.stop()
        await tab.refresh()
        await tab.until("document.getElementById('connection').textContent.includes('out of date')")
