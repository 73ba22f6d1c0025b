"""Sign-in behind a load balancer: a link or a session is looked up where it was made."""

from contextlib import suppress

from bot.cluster.peers import PATIENCE, NatsUnavailable, Peers
from bot.engine.state.sign_ins import SECRET, Kind, SignIns
from contracts.core.base import Model
from contracts.notifications.sign_ins import Grant


class _LookUp(Model):
    kind: Kind
    secret: str
    revoke: bool


class _Found(Model):
    grant: Grant | None


class SharedSignIns(SignIns):
    _peers: Peers | None = None

    async def join(self, peers: Peers) -> None:
        self._peers = peers
        await peers.answer(f"signins.{self.maker}", _LookUp, self._answer)

    async def look_up(self, kind: Kind, secret: str, *, revoke: bool = False) -> Grant | None:
        """None if its maker does not answer."""
        parts = SECRET.fullmatch(secret)
        if not (parts and self._peers) or parts["maker"] == self.maker:
            return await super().look_up(kind, secret, revoke=revoke)
        topic, question = (
            f"signins.{parts['maker']}",
            _LookUp(kind=kind, secret=secret, revoke=revoke),
        )
        with suppress(NatsUnavailable):
            return (await self._peers.ask(topic, question, _Found, PATIENCE)).grant
        return None

    async def _answer(self, asked: _LookUp) -> _Found:
        return _Found(grant=await super().look_up(asked.kind, asked.secret, revoke=asked.revoke))
