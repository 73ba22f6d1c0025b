import asyncio
from collections import defaultdict

import pytest
from aiohttp import web

from bot.web.server import serving
from tests.world import AGENTS

BOT_TOKEN = "123456789:bot-secret"
CHAT = 4242


class Services:
    """Stand-ins for a plain webhook and for Telegram's Bot API."""

    def __init__(self):
        self.got = defaultdict(list)
        self.dead, self.updates, self.markups, self.presses = set(), [], [], []
        self.menu, self.previews = [], []
        self.awake = asyncio.Event()
        self._count = 0

    def app(self):
        app = web.Application()
        app.router.add_post("/hook-secret/{name}", self._hook)
        app.router.add_post(f"/bot{BOT_TOKEN}/getUpdates", self._get_updates)
        app.router.add_post(f"/bot{BOT_TOKEN}/sendMessage", self._send_message)
        app.router.add_post(f"/bot{BOT_TOKEN}/answerCallbackQuery", self._answer_press)
        app.router.add_post(f"/bot{BOT_TOKEN}/editMessageReplyMarkup", self._edit_markup)
        app.router.add_post(f"/bot{BOT_TOKEN}/setMyCommands", self._set_menu)
        return app

    def hook(self, name):
        return f"{self.url.replace('http', 'json')}/hook-secret/{name}"

    def write(self, text, chat=CHAT, **more):
        self._count += 1
        message = {"chat": {"id": chat}, "from": {"id": chat}, "text": text} | more
        self.updates.append({"update_id": self._count, "message": message})

    def press(self, button, by=CHAT):
        self._count += 1
        message = next(
            {"chat": {"id": CHAT}, "message_id": id, "reply_markup": markup}
            for id, markup in enumerate(self.markups, 1)
            if any(button in row for row in (markup or {}).get("inline_keyboard", ()))
        )
        press = {"id": f"{self._count}", "from": {"id": by}, "message": message}
        press["data"] = button["callback_data"]
        self.updates.append({"update_id": self._count, "callback_query": press})

    async def _answer_press(self, request):
        self.presses.append((await request.json())["callback_query_id"])
        return web.json_response({"ok": True, "result": True})

    async def _edit_markup(self, request):
        edit = await request.json()
        self.markups[edit["message_id"] - 1] = edit["reply_markup"]
        return web.json_response({"ok": True, "result": {"message_id": edit["message_id"]}})

    async def _set_menu(self, request):
        self.menu = [it["command"] for it in (await request.json())["commands"]]
        return web.json_response({"ok": True, "result": True})

    async def _hook(self, request):
        name = request.match_info["name"]
        if name == "hanging":
            await self.awake.wait()
        if name in self.dead:
            return web.Response(status=500)
        self.got[name].append((await request.json())["message"])
        return web.Response()

    async def _get_updates(self, request):
        offset = (await request.json())["offset"]
        self.updates = [update for update in self.updates if update["update_id"] >= offset]
        if not self.updates:
            await asyncio.sleep(0.05)
        return web.json_response({"ok": True, "result": self.updates})

    async def _send_message(self, request):
        sent = await request.json()
        rows = sent.get("reply_markup", {}).get("inline_keyboard", ())
        is_too_long = any(len(it["callback_data"].encode()) > 64 for row in rows for it in row)
        if is_too_long or len(sent["text"]) > 4096:
            return web.json_response({"ok": False, "error_code": 400}, status=400)
        self.previews.append(not sent.get("link_preview_options", {}).get("is_disabled"))
        self.got[int(sent["chat_id"])].append(sent["text"])
        self.markups.append(sent.get("reply_markup"))
        return web.json_response({"ok": True, "result": {"message_id": len(self.markups)}})


@pytest.fixture
async def services():
    services = Services()
    async with serving(services.app()) as services.url:
        yield services
        services.awake.set()


@pytest.fixture
async def github(github, services):
    """`lead` and `codex` have a channel each, and `lead` and `qa` a token."""
    github.env |= {
        "WAKELINE_CHANNELS": f"lead={services.hook('lead')}, codex={services.hook('codex')}",
        "WAKELINE_ANSWER_TOKEN": "lead=lead-secret, qa=qa-secret",
        "WAKELINE_TELEGRAM_API_URL": services.url,
    }
    return github


async def restart_with(world, **settings):
    world.env |= {f"WAKELINE_{name.upper()}": value for name, value in settings.items()}
    await world.restart()
    await world.set_policy(AGENTS)


async def post(world, text, token="lead-secret"):
    await world.settle()
    headers, body = {"Authorization": f"Bearer {token}"}, {"text": text} if text else {}
    async with world.session.post(f"{world.app_url}/answers", json=body, headers=headers) as reply:
        return reply.status, await reply.json(), reply.headers
