"""Just enough of WebDriver to use a page in a real Chromium."""

import asyncio
import os
import re
import shutil
from contextlib import asynccontextmanager

import aiohttp
import pytest

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Browser:
    def __init__(self, http, address):
        self._http = http
        self._address = address

    async def call(self, path, method="POST", **arguments):
        body = arguments if method == "POST" else None
        async with self._http.request(method, self._address + path, json=body) as reply:
            value = (await reply.json())["value"]
        assert reply.ok, value["message"]
        return value

    async def open(self, url):
        await self.call("/url", url=url)

    async def type(self, selector, text):
        await self.call(f"{await self._find(selector)}/value", text=text)

    async def click(self, selector):
        await self.call(f"{await self._find(selector)}/click")

    async def read(self, selector, name="innerText"):
        return await self.call(f"{await self._find(selector)}/property/{name}", "GET")

    async def _find(self, selector):
        [element] = (await self.call("/element", using="css selector", value=selector)).values()
        return f"/element/{element}"


@asynccontextmanager
async def chromium():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("chromium and chromedriver are not on the PATH")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    wanted = {
        "goog:chromeOptions": {"binary": program, "args": FLAGS + as_root},
        "timeouts": {"implicit": 30_000},
    }
    async with _running(driver) as address, aiohttp.ClientSession() as http:
        session = await Browser(http, address).call(
            "/session", capabilities={"alwaysMatch": wanted}
        )
        browser = Browser(http, f"{address}/session/{session['sessionId']}")
        try:
            yield browser
        finally:
            await browser.call("", "DELETE")


@asynccontextmanager
async def _running(driver):
    process = await asyncio.create_subprocess_exec(
        driver, "--port=0", stdout=asyncio.subprocess.PIPE
    )
    try:
        async for line in process.stdout:
            if started := re.search(rb"successfully on port (\d+)", line):
                break
        yield f"http://127.0.0.1:{int(started[1])}"
    finally:
        process.terminate()
        await process.wait()
