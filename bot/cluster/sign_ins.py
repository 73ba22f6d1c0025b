"""Sign-in behind a load balancer: a link goes back to its maker, and a sign-out to everyone."""

from contextlib import suppress

from bot.cluster.peers import PATIENCE, OutOfTouch, Peers
from bot.engine.state.sign_ins import SignIns
from contracts.core.base import Model
from contracts.notifications.sign_ins import Grant


class _Link(Model):
    secret: str


class _Redeemed(Model):
    grant: Grant | None


class SharedSignIns(SignIns):
    _peers: Peers | None = None

    async def join(self, peers: Peers) -> None:
        self._peers = peers
        await peers.answer(f"links.{self.maker}", _Link, self._give)
        await peers.listen("signouts", self._hear)

    async def redeem(self, secret: str) -> Grant | None:
        """Raises `OutOfTouch` if the maker is gone."""
        maker = secret.split(".")[1]
        if maker == self.maker or self._peers is None:
            return await super().redeem(secret)
        reply = await self._peers.ask(f"links.{maker}", _Link(secret=secret), _Redeemed, PATIENCE)
        return reply.grant

    async def end(self, session: str, ends: int) -> None:
        await super().end(session, ends)
        if self._peers:
            with suppress(OutOfTouch):  # The browser drops its cookie all the same.
                await self._peers.tell("signouts", f"{session} {ends}".encode())

    async def _give(self, link: _Link) -> _Redeemed:
        return _Redeemed(grant=await super().redeem(link.secret))

    async def _hear(self, message: bytes) -> None:
        session, ends = message.decode().split()
        await super().end(session, int(ends))
