"""The inbox without a browser or its script: read a page, and send one of its forms."""

import re
from html import unescape

from bot.demo.people import Item
from tests.handlers.repo import BRIEF
from tests.processes import eventually
from tests.world import AGENTS

TOKEN = "lead-" * 8
POLICY = AGENTS + "review: {reviewers: [lead]}\ngate: advisory\n"


async def read(http, path="/"):
    async with http.get(path, raise_for_status=True) as reply:
        return await reply.text()


async def loaded(http, path):
    async def done():
        return "Reading GitHub" not in (html := await read(http, path)) and html

    return await eventually(done, 30, 0.01)


def text_of(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def needs_on(html):
    """Each one's kind and item."""
    return re.findall(r'class="kind">([^<]+)</b>\s*<[^>]+>([^<]+)', html)


def form_on(html, verb, item):
    forms = re.findall(rf'<form [^>]*class="{verb}">(.*?)</form>', html, re.DOTALL)
    fields = (dict(re.findall(r'"hidden" name="(\w+)" value="([^"]*)"', it)) for it in forms)
    return next(it for it in fields if f"{item}@" in it["items"])


async def send(http, form, **typed):
    async with http.post("/act", data=form | typed) as reply:
        return reply.status, text_of(await reply.text())


async def claimed(team, agent=None, lane="backend"):
    labels = ["state:ready", f"next:{lane}"]
    task = await team.lead.open_issue("Add a cache", body=BRIEF, labels=labels)
    await team.settle()
    await (agent or team.codex).comment(task, "/claim")
    await team.settle()
    return task


async def asked(team, question):
    """The task, and the request that it waits for."""
    task = await claimed(team)
    await team.codex.comment(task, f"/ask lead {question}")
    [ask] = (await team.record(task)).request.asks
    return task, Item(*ask.request)
