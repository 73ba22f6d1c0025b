"""A browser's tab on the inbox: sizes, themes, keys, pictures and axe."""

import asyncio
from base64 import b64decode
from contextlib import asynccontextmanager

from tests.bot.web.browser import chromium
from tests.conformance.references import reference

PHONE, LAPTOP = (360, 740), (1200, 760)
ENTER, ESCAPE, TAB, CONTROL = "\ue007", "\ue00c", "\ue004", "\ue009"


class Tab:
    def __init__(self, browser):
        self.open, self.type, self.click = browser.open, browser.type, browser.click
        self.read, self._call = browser.read, browser.call

    async def run(self, script, *args):
        return await self._call("/execute/sync", script=script, args=args)

    async def until(self, condition, *args):
        async with asyncio.timeout(30):
            while not (found := await self.run(f"return {condition}", *args)):
                await asyncio.sleep(0.05)
        return found

    async def press(self, *keys):
        """Together, wherever the focus is."""
        downs = [{"type": "keyDown", "value": key} for key in keys]
        ups = [{"type": "keyUp", "value": key} for key in reversed(keys)]
        await self._call(
            "/actions", actions=[{"type": "key", "id": "keys", "actions": downs + ups}]
        )

    async def tap(self, selector):
        """With a finger, on whatever lies over it."""
        box = await self.run(
            "return document.querySelector(arguments[0]).getBoundingClientRect()", selector
        )
        move = {"type": "pointerMove", "x": int(box["x"]) + 9, "y": int(box["y"]) + 9}
        steps = [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        finger = {"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}}
        await self._call("/actions", actions=[finger | {"actions": steps}])

    async def refresh(self):
        """What coming back to the tab does, so that no test waits for the timer."""
        await self.run("document.dispatchEvent(new Event('visibilitychange'))")

    async def devtools(self, command, **params):
        return await self._call("/goog/cdp/execute", cmd=command, params=params)

    async def show(self, size, theme="light", scale=1):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": scale}
        await self.devtools("Emulation.setDeviceMetricsOverride", **metrics, mobile=False)
        await self.devtools("Emulation.setScrollbarsHidden", hidden=True)
        features = [{"name": "prefers-color-scheme", "value": theme}]
        await self.devtools("Emulation.setEmulatedMedia", features=features)

    async def picture(self):
        return b64decode((await self.devtools("Page.captureScreenshot"))["data"])

    async def faults(self):
        """What axe finds, and anything that makes the page scroll sideways."""
        if not await self.run("return 'axe' in window"):
            await self.run(reference("axe-core/axe.min.js").read_text())
        found = (await self.run("return axe.run({resultTypes: ['violations']})"))["violations"]
        is_wide = await self.run("return document.documentElement.scrollWidth > innerWidth")
        return [(it["id"], it["nodes"][0]["html"]) for it in found] + ["too wide"] * is_wide


@asynccontextmanager
async def tab_at(link):
    """Signed in by the link, as a person would be."""
    async with chromium() as browser:
        tab = Tab(browser)
        await tab.open(link)
        await tab.click("#by-link:not([hidden]) button")
        await tab.read("#needs")
        yield tab
