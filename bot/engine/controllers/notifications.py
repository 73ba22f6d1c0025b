"""Telling an owner's channels of a turn, or of new stalls."""

from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from bot.engine.state.installation import Installation
from bot.engine.state.keys import ReportKey, StallsKey
from bot.github import Priority
from bot.reading.repository import Repository
from contracts.core.refs import ItemRef
from contracts.notifications.model import Delivery, Notification
from contracts.report.model import Unsent
from contracts.workflow.effects import Job
from handlers.notifications.state import is_outdated, still_unsent
from handlers.notifications.view import stalls_message, turn_message
from handlers.report.rows import Row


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


async def unsent_after(
    installation: Installation, repo: Repository, fresh: Mapping[str, Sequence[Row]]
) -> tuple[Unsent, ...]:
    """What channels are owed once these are announced. The announcement itself records it."""
    added = [
        Unsent(channel=name, owner=owner, since=min(row.finding.counts_from for row in rows))
        for owner, rows in fresh.items()
        for name in await installation.channels_of(repo, owner)
    ]
    latest_first = sorted(
        [*_unsent(installation, repo), *added], key=lambda it: it.since, reverse=True
    )
    return tuple({(it.channel, it.owner): it for it in latest_first}.values())


def queue_stalls(installation: Installation, repo: Repository) -> None:
    for unsent in _unsent(installation, repo):
        if (
            key := StallsKey(repo.id, unsent.channel, unsent.owner)
        ) not in installation.queue.setbacks:
            installation.queue.add(key, Priority.REPORT)


async def send_stalls(
    installation: Installation, repo: Repository, key: StallsKey, rows: Sequence[Row]
) -> None:
    """Stalls that were fixed in the meantime are left out, so a dead channel's debt ends."""
    reports, told = repo.reports, repo.reports.told
    owed = [
        it
        for it in _unsent(installation, repo)
        if (it.channel, it.owner) == (key.channel, key.owner)
    ]
    if not (told and owed and (channel := installation.phone.channel(key.channel))):
        return
    if (findings := still_unsent(owed[0], told, rows)) and reports.current:
        text = stalls_message(key.owner, repo.name, findings, reports.current.url)
        await channel.send(text, f"{told.at} {text}", installation.gateway.now())
    # An announcement made during the send may have added to the debt, which then stands.
    if reports.told and reports.told.at == told.at:
        left = tuple(it for it in reports.told.unsent if it not in owed)
        reports.told = reports.told.evolve(unsent=left)
    installation.queue.add(ReportKey(repo.id), Priority.REPORT)


def _unsent(installation: Installation, repo: Repository) -> list[Unsent]:
    told = repo.reports.told
    return [it for it in told.unsent if installation.phone.channel(it.channel)] if told else []
