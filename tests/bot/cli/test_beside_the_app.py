"""Many tests run a command in the App's process, and take what is captured for its output."""

import asyncio
import json
import logging

import structlog

from bot.cli import main
from bot.config.logs import configure_logging
from bot.config.settings import Settings


async def test_a_command_s_output_holds_its_own_logs_and_none_of_the_app_s(wakeline, monkeypatch):
    apps_loop = asyncio.get_running_loop()

    async def app_logs():
        structlog.get_logger().warning("from the App")
        logging.getLogger("aiohttp").warning("from the App's server")

    def speak():
        asyncio.run_coroutine_threadsafe(app_logs(), apps_loop).result()
        configure_logging(Settings.of({}))
        asyncio.run_coroutine_threadsafe(app_logs(), apps_loop).result()
        structlog.get_logger().warning("from the command")
        print("result")

    monkeypatch.setitem(globals(), "speak", speak)
    monkeypatch.setitem(main.COMMANDS, "speak", (f"{__name__}:speak", "Speaks."))
    for _ in range(2):
        ran = await asyncio.to_thread(wakeline, "speak")
        assert ran.out == "result\n"
        assert [json.loads(line)["event"] for line in ran.err.splitlines()] == ["from the command"]
