"""The one place from which people are told anything about an item."""

import asyncio
import time
from collections.abc import Sequence
from datetime import timedelta

import structlog

from bot.engine.controllers.interruptions import mentions, places
from bot.engine.controllers.interruptions.people import (
    needs_by_person,
    person_named,
    read_audiences_again,
)
from bot.engine.controllers.messages import compose
from bot.engine.state.installation import Installation
from bot.engine.state.keys import ChannelKey, FindingsKey, ItemKey, TellKey
from bot.github import Deferred, Priority
from bot.notify.channels import Channel, Undelivered
from contracts.notifications.acts import PhoneMessage
from handlers.interruptions.decide import Message, next_message
from handlers.notifications.view import stalls_message

REMEMBERED = timedelta(days=90)
LOOK_AGAIN = timedelta(seconds=30)
LONGEST_PAUSE, BACKLOG = 20.0, 20
_LANES_WITH_NEEDS = (
    Priority.COMMAND,
    Priority.WAKE,
    Priority.SIGNAL,
    Priority.REPORT,
    FindingsKey.lane,
)

log = structlog.get_logger()


async def tell_people(installation: Installation, key: TellKey) -> None:
    """A pass in which nothing is due costs no request."""
    if not installation.swept:
        return  # The sweep asks again.
    places.give_up_on_the_failing(installation)
    due = await _due(installation)
    if not (due := [it for it in due if _can_go(installation, it)]):
        return
    if not all(message.urgent for message in due):
        await _let_needs_arrive(installation)
    read_audiences_again(installation, (need for it in due for need in it.needs))
    due = await _due(installation)
    for message in due:
        if _channels(installation, message.to) and _can_go(installation, message):
            installation.queue.add(ChannelKey(message.to), Priority.WAKE)
    await mentions.post(installation, [it for it in due if not _channels(installation, it.to)])
    installation.interruptions.memory.forget_before(installation.gateway.now() - REMEMBERED)


async def tell_by_channel(installation: Installation, key: ChannelKey) -> None:
    """Any one of a person's channels is enough. If all keep failing, they are mentioned."""
    for message in await _due(installation, key.name):
        now, limit = installation.gateway.now(), message.fall_back_at
        try:
            await _send(installation, message)
        except Undelivered:
            if now < limit:
                installation.queue.add_at(key, Priority.WAKE, limit)
                raise
            if person_named(installation, key.name).is_agent:
                raise
            if not await mentions.post(installation, [message]):
                raise
            log.warning("mentioned, as no channel took the message", person=key.name)
        else:
            places.record_sent(installation, message, now)
            log.info("told", person=key.name, needs=len(message.needs), way="channel")
            installation.queue.add(TellKey(), Priority.WAKE)


async def _due(installation: Installation, only: str | None = None) -> list[Message]:
    """It also sets the timer for the next message."""
    everyones, state = await needs_by_person(installation), installation.interruptions
    now, is_behind, due = installation.gateway.now(), _is_behind(installation), []
    for name in sorted(({only} if only else everyones.keys()) - state.about_to_hear()):
        person = person_named(installation, name)
        if message := next_message(person, everyones.get(name, ()), state.memory, now):
            is_held = is_behind and message.due_at <= now < message.due_at + message.patience
            if (at := now + LOOK_AGAIN if is_held else message.due_at) > now:
                installation.queue.add_at(TellKey(), Priority.WAKE, at)
            else:
                due.append(message)
    return due


def _can_go(installation: Installation, message: Message) -> bool:
    """A channel that has failed is left to its own retries, which can be minutes apart."""
    if _channels(installation, message.to):
        return message.urgent or ChannelKey(message.to) not in installation.queue.setbacks
    return bool(places.for_mention(installation, message))


async def _let_needs_arrive(installation: Installation) -> None:
    """The passes that are under way may add to a message, or take from it."""
    until = time.monotonic() + LONGEST_PAUSE
    while installation.queue.has_work_in(_LANES_WITH_NEEDS) and time.monotonic() < until:
        await asyncio.sleep(0.01)


def _is_behind(installation: Installation) -> bool:
    """Hundreds of wakes take GitHub's limits an hour to admit, and are still one message."""
    queue = installation.queue
    put_off = (
        isinstance(key, ItemKey) and getattr(it.error, "priority", None) != Priority.OUTSIDER
        for key, it in queue.setbacks.items()
        if isinstance(it.error, Deferred)
    )
    return any(put_off) or (len(queue) > BACKLOG and queue.has_work_in([Priority.WAKE]))


def _channels(installation: Installation, name: str) -> list[Channel]:
    return [it for it in installation.phone.channels.values() if it.actor == name]


async def _send(installation: Installation, message: Message) -> None:
    id = f"{message.due_at} {[(need.repo, need.key) for need in message.needs]}"
    if person_named(installation, message.to).is_agent:
        content: str | PhoneMessage = _for_agent(installation, message)
    else:
        content = await compose(installation, message.to, message.needs, message.digest)
    now = installation.gateway.now()
    sends = (it.send(content, id, now) for it in _channels(installation, message.to))
    _require_one(await asyncio.gather(*sends, return_exceptions=True))


def _require_one(results: Sequence[BaseException | None]) -> None:
    errors = [it for it in results if it]
    if len(errors) == len(results):
        raise errors[0]
    for error in errors:
        log.warning("a channel was left out", reason=str(error))


def _for_agent(installation: Installation, message: Message) -> str:
    texts = []
    for repo, owner in dict.fromkeys((need.repo, need.owner) for need in message.needs):
        stalls = [it.stall for it in message.in_repo(repo) if it.stall and it.owner == owner]
        report = found.reports.current if (found := installation.repo_named(repo)) else None
        texts.append(stalls_message(owner, repo, stalls, report.url if report else ""))
    return "\n\n".join(texts)
