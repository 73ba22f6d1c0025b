"""Which replicas are alive, and so which one should ask for each lease.

It only spreads the load. Replicas may disagree for a moment, and then the lease decides.
"""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from typing import Self
from uuid import uuid4

from bot.cluster.peers import NatsUnavailable, Peers


class Roster:
    def __init__(self, peers: Peers) -> None:
        self._peers = peers
        self._me = uuid4().hex.encode()
        self._heard_at: dict[bytes, float] = {}

    @classmethod
    @asynccontextmanager
    async def entered(cls, peers: Peers) -> AsyncIterator[Self]:
        roster = cls(peers)
        await peers.listen("alive", roster._note_alive)
        await peers.listen("gone", roster._note_gone)
        try:
            yield roster
        finally:
            with suppress(NatsUnavailable):
                await peers.tell("gone", roster._me)

    async def announce(self) -> None:
        """Call it several times in each lease time."""
        horizon = time.monotonic() - self._peers.lease_seconds
        self._heard_at = {name: at for name, at in self._heard_at.items() if at > horizon}
        await self._peers.tell("alive", self._me)

    def falls_to_me(self, installation: int) -> bool:
        """Rendezvous hashing: a replica that comes or goes moves only its own share."""
        replicas, suffix = {self._me, *self._heard_at}, b"%d" % installation
        return max(replicas, key=lambda name: sha256(name + suffix).digest()) == self._me

    async def _note_alive(self, name: bytes) -> None:
        self._heard_at[name] = time.monotonic()

    async def _note_gone(self, name: bytes) -> None:
        self._heard_at.pop(name, None)
