"""Telling the operator, once, that the App cannot work."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from itertools import chain

from bot.engine.process.outages import Trouble
from bot.engine.state.installation import Installation
from bot.notify.channels import Channel, Undelivered
from bot.notify.phone import Phone
from bot.reading.repository import Repository
from contracts.core.text import one_line
from contracts.policy.model import Policy
from contracts.workflow.actors import OPERATOR


class Alarm:
    def __init__(self, phone: Phone) -> None:
        self._phone = phone
        self._repos: dict[int, list[Repository]] = {}

    def learn(self, installation: Installation) -> None:
        """Who the operators are must be known when the installation can no longer be read."""
        self._repos[installation.id] = list(installation.repos.values())

    async def sound(self, id: int, account: str | None, trouble: Trouble, now: datetime) -> None:
        """A channel that does not take it is left for the next call."""

        async def tell(channel: Channel) -> None:
            with suppress(Undelivered):
                await channel.send(_message(account, trouble), f"{id} {trouble.since.at}", now)
                trouble.told.add(channel.name)

        repos = self._repos.get(id) or chain(*self._repos.values())
        members = (login for repo in self._repos.get(id, ()) for login in repo.team_operators)
        names = operators_among(self._phone, (repo.policy for repo in repos), members)
        owed = (it for it in self._phone.channels.values() if it.name not in trouble.told)
        await asyncio.gather(*(tell(channel) for channel in owed if channel.actor in names))


def operators_among(
    phone: Phone, policies: Iterable[Policy], by_team: Iterable[str] = ()
) -> set[str]:
    """Where no operator is known to have a channel, one name stands in: a person's if possible."""
    operators, agents = {OPERATOR, *by_team}, set[str]()
    for policy in policies:
        operators.update(map(str.lower, policy.operators))
        agents.update(policy.actors, policy.lanes)
    names = [channel.actor for channel in phone.channels.values() if channel.actor not in agents]
    people_first = sorted(names, key=lambda name: name not in phone.repliers)
    return operators.intersection(names) or set(people_first[:1])


def _message(account: str | None, trouble: Trouble) -> str:
    where = f" for {account}" if account else ""
    return (
        f"Wakeline cannot work{where}. {one_line(str(trouble.error), 300)}\n"
        "Until that ends nothing wakes, and checks stay as they are. It then catches up by itself."
    )
