"""Telling an agent's channels of a turn."""

from pydantic import JsonValue

from bot.engine.state.installation import Installation
from bot.reading.repository import Repository
from contracts.core.refs import ItemRef
from contracts.notifications.model import Delivery, Notification
from contracts.workflow.effects import Job
from handlers.notifications.state import is_outdated
from handlers.notifications.view import turn_message


async def notify(
    installation: Installation, _: Repository, ref: ItemRef, job: Job
) -> dict[str, JsonValue]:
    name = Notification.model_validate(job.data).channel
    channel, item = installation.phone.channel(name), installation.index.get(ref)
    if channel is None or item is None or is_outdated(job, item.record):
        return {}
    text = turn_message(item, installation.phone.code_for(item, channel.actor))
    await channel.send(text, f"{ref} {job.id}", installation.gateway.now())
    return Delivery(channel=name).model_dump()
