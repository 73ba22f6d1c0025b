"""An engine that writes only for the installations whose lease it holds."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import astuple, dataclass
from functools import partial
from typing import get_args

import structlog

from bot.cluster.peers import Lease, NatsUnavailable, Peers, Unsubscribe
from bot.cluster.roster import Roster
from bot.cluster.sign_ins import SharedSignIns
from bot.config.environment import SettingsError
from bot.config.settings import Settings
from bot.engine.app import Engine
from bot.engine.controllers import answers, messages, relay
from bot.engine.controllers.signals import receive as signals
from bot.engine.process.background import in_background
from bot.engine.process.outages import EVERYTHING
from bot.engine.state.hints import Hint, InstallationHint
from bot.engine.state.keys import DiscoverKey
from bot.engine.state.presence import REPLICA
from bot.engine.state.second_writer import SecondWriter
from bot.github import Gateway, GitHub, Priority
from contracts.notifications.acts import Act, ActReceipt, Asking, Needed
from contracts.notifications.model import CodedReply, ReplyReceipt
from contracts.signals.model import LONGEST_BODY, Batch, Receipt

ROUNDS_PER_LEASE = 4
MOST_UNSENT = 10_000
HOLDER_PATIENCE = 2 * signals.PATIENCE

ANY_INSTALLATION = InstallationHint(0)
"""It names none, so whoever hears it only lists them again."""
_HINTS = {kind.__name__: kind for kind in get_args(Hint)}

log = structlog.get_logger()


@dataclass(frozen=True)
class _Held:
    lease: Lease
    gateway: Gateway
    subscriptions: list[Unsubscribe]

    async def end(self) -> None:
        """The next holder's first sweep must see every write, so one on its way delays it."""
        await self.lease.release(in_use=lambda: self.gateway.unanswered_writes > 0)


class Replica(Engine):
    """NATS holds no state. A new holder starts with a cold sweep, and finds all there is."""

    role = REPLICA
    sign_ins: SharedSignIns
    _peers: Peers
    _roster: Roster

    def __init__(self, settings: Settings, github: GitHub) -> None:
        super().__init__(settings, github)
        self.sign_ins = SharedSignIns(github.clock.timestamp)
        self._held: dict[int, _Held] = {}
        self._unsent: asyncio.Queue[tuple[str, bytes]] = asyncio.Queue(MOST_UNSENT)
        self._known: set[int] = set()
        self._reaches_bucket = False

    @property
    def ready(self) -> bool:
        return super().ready and self._peers.connected and self._reaches_bucket

    def accept(self, hint: Hint, delivery: str | None = None) -> bool:
        if not self.started:
            return False
        if hint.installation in self.strangers:
            return True
        concerns_all = isinstance(hint, InstallationHint) or hint.installation not in self.listed
        if hint.installation in self.installations and not concerns_all:
            return self._follow(hint, delivery)
        return self._forward(hint, delivery, "all" if concerns_all else hint.installation)

    async def receive_signals(self, batch: Batch) -> Receipt:
        id = self.installation_for(batch.repo)
        if id is None or id in self.installations or not self.started:
            return await super().receive_signals(batch)
        try:
            return await self._peers.ask(f"signals.{id}", _cut(batch), Receipt, HOLDER_PATIENCE)
        except NatsUnavailable as error:
            return signals.later(str(error))

    async def receive_reply(self, id: int, reply: CodedReply) -> ReplyReceipt:
        if id in self.installations:
            return await super().receive_reply(id, reply)
        try:
            return await self._peers.ask(f"replies.{id}", reply, ReplyReceipt, HOLDER_PATIENCE)
        except NatsUnavailable as error:
            return answers.later(reply, str(error))

    async def receive_act(self, act: Act) -> ActReceipt:
        id = self.installation_for(act.item.repo)
        if id is None or id in self.installations or not self.started:
            return await super().receive_act(act)
        try:
            return await self._peers.ask(f"acts.{id}", act, ActReceipt, HOLDER_PATIENCE)
        except NatsUnavailable as error:
            return relay.STARTING.evolve(reason=str(error))

    async def receive_asking(self, id: int, asking: Asking) -> Needed:
        if id in self.installations:
            return await super().receive_asking(id, asking)
        try:
            return await self._peers.ask(f"needs.{id}", asking, Needed, HOLDER_PATIENCE)
        except NatsUnavailable as error:
            return Needed(trouble=str(error))

    @asynccontextmanager
    async def _working(self, poll: bool) -> AsyncIterator[None]:
        assert self.settings.nats_url
        async with AsyncExitStack() as stack:
            joined = Peers.joined(self.settings.nats_url.get_secret_value(), f"{self.app_id}")
            self._peers = await stack.enter_async_context(joined)
            self._roster = await stack.enter_async_context(Roster.entered(self._peers))
            await self._peers.listen("hints.all", self._hear)
            await self.sign_ins.join(self._peers)
            stack.push_async_callback(self._give_up_all)
            await stack.enter_async_context(super()._working(poll))
            await self._share_out()
            await stack.enter_async_context(in_background(self._keep_leases()))
            await stack.enter_async_context(in_background(self._send_hints()))
            yield

    async def _follow_listing(self) -> None:
        """The next round acts on it. The others may have missed the news, so they are told."""
        if self._known != self.listed.keys():
            self._forward(ANY_INSTALLATION, None, "all")
        self._known = set(self.listed)

    def _answers_for(self, id: int) -> bool:
        return self._roster.falls_to_me(id)

    def _forward(self, hint: Hint, delivery: str | None, to: object) -> bool:
        if self._unsent.full() or not self._peers.connected:
            return False
        message = json.dumps([type(hint).__name__, astuple(hint), delivery])
        self._unsent.put_nowait((f"hints.{to}", message.encode()))
        return True

    async def _send_hints(self) -> None:
        while True:
            with suppress(NatsUnavailable):  # As with a lost webhook, a sweep makes up for it.
                await self._peers.tell(*await self._unsent.get())

    async def _hear(self, message: bytes) -> None:
        kind, fields, delivery = json.loads(message)
        self._follow(_HINTS[kind](*fields), delivery)

    async def _keep_leases(self) -> None:
        reconnections = 0
        while True:
            await asyncio.sleep(self._round_seconds)
            self._peers.require_open()
            if self._peers.reconnections != reconnections:
                reconnections = self._peers.reconnections
                self.rediscover()  # For the hints that were sent meanwhile.
            try:
                await self._share_out()
            except Exception:
                log.exception("a round of leases failed")

    @property
    def _round_seconds(self) -> float:
        return self._peers.lease_seconds / ROUNDS_PER_LEASE

    async def _share_out(self) -> None:
        """A replica that cannot reach the bucket keeps quiet, so its share falls to the others."""
        try:
            await self._peers.open_bucket()
            await self._roster.announce()
            self._reaches_bucket = True
            self.outages.end(EVERYTHING)
            await asyncio.gather(*map(self._tend, self.listed.keys() | self._held.keys()))
        except (NatsUnavailable, SettingsError) as error:
            self._reaches_bucket = False
            self.outages.failed(EVERYTHING, error)
            log.warning("leases not renewed", reason=str(error))
        lost = [id for id, held in self._held.items() if held.lease.lost]
        await asyncio.gather(*map(self._give_up, lost))

    async def _tend(self, id: int) -> None:
        wanted = id in self.listed and self._roster.falls_to_me(id)
        try:
            if wanted and id in self._held:
                await self._held[id].lease.renew()
            elif wanted and (lease := await self._peers.lease(f"{id}")):
                await self._take_up(id, lease)
            elif id in self._held:
                await self._give_up(id, self._round_seconds if id in self.listed else 0)
        except NatsUnavailable as error:
            log.warning("lease not renewed", installation=id, reason=str(error))

    async def _take_up(self, id: int, lease: Lease) -> None:
        """It listens before it sweeps, so that no change falls between the two."""
        installation = self._serve(self.listed[id])
        installation.gateway.before_write = lease.renew
        self._held[id] = held = _Held(lease, installation.gateway, [])
        take_signals = partial(signals.take_signals, installation)
        take_reply = partial(answers.take_reply, installation)
        take_act = partial(relay.take_act, installation)
        what_needs = partial(messages.what_needs, installation)
        held.subscriptions.extend(
            [
                await self._peers.listen(f"hints.{id}", self._hear),
                await self._peers.answer(f"signals.{id}", Batch, take_signals),
                await self._peers.answer(f"replies.{id}", CodedReply, take_reply),
                await self._peers.answer(f"acts.{id}", Act, take_act),
                await self._peers.answer(f"needs.{id}", Asking, what_needs),
            ]
        )
        installation.queue.add(DiscoverKey(), Priority.WAKE)
        log.info("lease taken", installation=id)

    async def _give_up(self, id: int, patience: float = 0) -> None:
        held = self._held[id]
        for unsubscribe in held.subscriptions:
            await unsubscribe()
        await self._stop_serving(id, patience)
        log.info("lease lost" if held.lease.lost else "lease given up", installation=id)
        await held.end()
        del self._held[id]

    async def _give_up_all(self) -> None:
        await asyncio.gather(*(held.end() for held in self._held.values()))


async def require_no_replicas(urls: str, app_id: int) -> None:
    """For a writer that takes no lease. Where NATS does not answer, no replica writes either."""
    with suppress(NatsUnavailable):
        async with Peers.joined(urls, f"{app_id}") as peers:
            if await peers.any_lease_is_held():
                raise SecondWriter("Replicas at WAKELINE_NATS_URL run this App")


def _cut(batch: Batch) -> Batch:
    """An issue shows no more of a body. One character over still tells that it was cut."""
    return Batch(signals=tuple(it.evolve(body=it.body[: LONGEST_BODY + 1]) for it in batch.signals))
