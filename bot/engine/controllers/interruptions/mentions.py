"""Messages by mention. Those that fall due in one place share a comment."""

from collections import defaultdict
from collections.abc import Sequence

from bot.engine.controllers.interruptions import places
from bot.engine.state.installation import Installation
from bot.engine.state.interruptions import Unrecorded
from bot.reading.repository import Repository
from bot.reading.stalls import readers_of
from contracts.core.refs import ItemRef
from contracts.workflow.actors import OPERATOR
from handlers.interruptions.decide import Message
from handlers.interruptions.mention import mention_text

MOST_PEOPLE = 10
"""In one comment, or GitHub might refuse its length. The rest get the next one."""


async def post(installation: Installation, messages: Sequence[Message]) -> bool:
    """The pass over each place does the writing. False if there is nowhere to write."""
    by_place: defaultdict[ItemRef, list[Message]] = defaultdict(list)
    for message in messages:
        for place in places.for_mention(installation, message):
            by_place[place].append(message)
    for place, there in by_place.items():
        if repo := installation.repo_named(place.repo):
            comment = await _comment(installation, repo, place, there[:MOST_PEOPLE])
            places.leave_at(installation, repo, place, comment)
    return bool(by_place)


async def _comment(
    installation: Installation, repo: Repository, place: ItemRef, messages: Sequence[Message]
) -> Unrecorded:
    now, item = installation.gateway.now(), installation.index.get(place)
    addressed = [(await _logins(installation, repo, it), it) for it in messages]
    tellings = (
        places.as_stored(installation, repo, it, it.telling(repo.name, "mention", now))
        for it in messages
    )
    text = mention_text(addressed, place, readers_of(installation, repo))
    names = tuple(it.to for it in messages)
    return Unrecorded(tuple(tellings), text, names, item.record if item else None)


async def _logins(installation: Installation, repo: Repository, message: Message) -> list[str]:
    """Where the channel of the operators, or of a team's member, has failed, it is the owner's."""
    if message.to == OPERATOR or places.is_hidden(installation, repo, message):
        return await repo.people_behind(message.in_repo(repo.name)[0].owner)
    return [message.to]
