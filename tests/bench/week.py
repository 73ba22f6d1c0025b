"""How often one person is interrupted in a scripted week, and whether they were needed then."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.demo.stage import APP, visible
from bot.web.server import serving
from tests.bench.rig import unlimited_github
from tests.bench.table import Row, at_most
from tests.bench.week_script import (
    HOUR,
    LANES,
    POLICY,
    TASKS,
    ZONE,
    Stories,
    Task,
    is_night,
    waking_time,
)
from tests.bot.notify.conftest import Services
from tests.timers import SECOND, moments_until, time_on

SEED = 1
_ITEM = re.compile(r"/(?:issues|pull)/(\d+)")
_STOPPED = re.compile(rf"({'|'.join(LANES)})`? (?:has stopped|let its time run out)")


class Interruption(NamedTuple):
    at: datetime
    way: str
    text: str
    on: int = 0

    def tells_of(self, need):
        named = {self.on, *map(int, _ITEM.findall(self.text)), *_STOPPED.findall(self.text)}
        return need.about in named and need.start <= self.at < need.end


async def measure():
    with_channel, without = await play(SEED, has_channel=True), await play(SEED, has_channel=False)
    return [*rows("Week with a channel", *with_channel), *rows("Week by mention", *without)]


def rows(name, needs, told):
    timely = sum(any(each.tells_of(need) for need in needs) for each in told)
    long = [need for need in needs if waking_time(need.start, need.end) >= 3 * HOUR]
    untold = [need for need in long if not any(each.tells_of(need) for each in told)]
    aside = f" for {len(needs)} needs, {sum(each.way == 'mention' for each in told)} by mention"
    share = f"{timely} of {len(told)}"
    return [
        at_most(f"{name}: messages and mentions", len(told), len(needs), aside),
        Row(f"{name}: naming a need that stood then", share, "over 90%", timely > 0.9 * len(told)),
        at_most(f"{name}: at night", sum(is_night(each.at) for each in told), 0),
        at_most(f"{name}: needs of three waking hours, untold", len(untold), 0, f" of {len(long)}"),
    ]


async def play(seed, has_channel):
    """The needs, by the script, and the interruptions, by the channel and by GitHub."""
    services = Services()
    async with serving(services.app()) as services.url, unlimited_github() as world:
        if has_channel:
            world.env["WAKELINE_CHANNELS"] = f"lead={services.hook('lead')}"
            world.env["WAKELINE_ANSWER_TOKEN"] = "lead=lead-secret"
        for agent in ("claude", "amp"):
            await world.control("accounts", login=f"{agent}[bot]")
        await world.start()
        await world.set_policy(POLICY)
        stories, needs, told = Stories(await time_on(world)), [], []
        monday = stories.now.astimezone(ZONE).replace(hour=0, minute=0, second=0, microsecond=0)
        for n, (day, hour, agent, plot) in enumerate(TASKS):
            task = Task(world, stories, needs, f"{seed} {n}", agent, plot)
            await stories.begin(task.run(monday + timedelta(days=day, hours=hour, minutes=n)))
        async for now in _moments(world, stories, monday + timedelta(days=7, hours=12)):
            told += [Interruption(now, "channel", text) for text in services.got.pop("lead", ())]
        assert stories.next_at is None
        return needs, [*told, *await _mentions(world)]


async def _moments(world, stories, end):
    """Each at which the App or the script has done something."""
    while stories.now < end:
        to = stories.next_at or end
        async for now in moments_until(world, to):
            yield min(now, to - SECOND)
        stories.now = to
        if stories.next_at:
            await stories.wake_next()
            await world.settle()
            yield to


async def _mentions(world):
    found = []
    for item in await world.lead.get_all("/repos/acme/app/issues?state=all"):
        comments = await world.lead.get_all(f"/repos/acme/app/issues/{item['number']}/comments")
        for each in (item, *comments):
            text, at = visible(each["body"] or ""), datetime.fromisoformat(each["created_at"])
            if each["user"]["login"] == APP and "@lead" in text:
                found.append(Interruption(at, "mention", text, item["number"]))
    return found
