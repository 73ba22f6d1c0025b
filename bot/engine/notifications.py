"""Telling an owner's channels of a turn, or of new stalls."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import timedelta

from pydantic import JsonValue

from bot.engine.installation import Installation
from bot.engine.keys import StallsKey
from bot.engine.repository import Repository
from bot.github import Priority
from contracts.effects import Errand
from contracts.notifications import Delivery, Notification
from contracts.refs import ItemRef
from handlers.notifications import is_outdated
from handlers.report import Row
from handlers.views.notifications import stalls_message, turn_message

FIRST_TRY = 2.0
"""Seconds for which the announcement of stalls waits for its channels."""
LAST_TRY = timedelta(days=1)


async def notify(
    site: Installation, _: Repository, ref: ItemRef, errand: Errand
) -> dict[str, JsonValue]:
    channel = site.phone.channels.get(Notification.model_validate(errand.data).channel)
    item = site.index.get(ref)
    if channel is None or item is None or is_outdated(errand, item.record):
        return {}
    text = turn_message(item, site.phone.code_for(item, channel.actor))
    await channel.send(text, f"{ref} {errand.id}", site.gateway.now())
    return Delivery(channel=channel.name).model_dump()


async def tell_stalls(
    site: Installation, repo: Repository, fresh: Mapping[str, Sequence[Row]]
) -> None:
    """This comes before the stalls count as told, so that a crash repeats it and drops nothing."""
    report, keys = repo.reports.current, []
    until = site.gateway.now() + LAST_TRY
    url = f"{site.settings.web_url}/{repo.name}/issues/{report.number if report else ''}"
    for owner, rows in fresh.items():
        text = stalls_message(owner, repo.name, [row.finding for row in rows], url)
        keys += [
            StallsKey(repo.id, name, text, until) for name in await site.channels_of(repo, owner)
        ]
    for key in keys:
        site.queue.add(key, Priority.REPORT)
    if tries := [asyncio.create_task(send_stalls(site, repo, key)) for key in keys]:
        # The queue makes good whatever fails here, and a channel sends each text once.
        outcomes = asyncio.gather(*tries, return_exceptions=True)
        await asyncio.wait([outcomes], timeout=FIRST_TRY)


async def send_stalls(site: Installation, _: Repository, key: StallsKey) -> None:
    if site.gateway.now() < key.until:
        await site.phone.channels[key.channel].send(key.text, key.text, site.gateway.now())
