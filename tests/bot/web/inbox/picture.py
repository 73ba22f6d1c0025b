"""Remakes docs/inbox.png from the demo: `python -m tests.bot.web.inbox.picture`."""

import asyncio

from bot.demo.inbox import running_demo
from tests.bot.web.inbox.tab import tab_at
from tests.world import ROOT


async def main():
    async with running_demo() as demo, tab_at(demo.link) as tab:
        await tab.show((1120, 690), scale=1.25)
        await tab.open(demo.stage.app_url)  # Without the scrollbar.
        (ROOT / "docs/inbox.png").write_bytes(await tab.picture())


if __name__ == "__main__":
    asyncio.run(main())
