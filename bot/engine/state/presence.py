"""This process as a writer, and which of two stands down when they meet on a card."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import structlog

from bot.engine.state.second_writer import SecondWriter
from bot.workqueue.queue import Later
from contracts.ledger.card import Card
from contracts.ledger.stamp import Stamp

REPLICA, SERVE, SWEEP = "replica", "serve", "sweep"
SLACK = timedelta(seconds=5)
"""Two processes' readings of GitHub's clock can differ by this much."""

log = structlog.get_logger()


def overlaps(own: Stamp, other: Stamp) -> bool:
    """A predecessor decided on its last write before we started, however late that landed."""
    leases_decide = own.role == other.role == REPLICA
    return other.id != own.id and other.at > own.since + SLACK and not leases_decide


def yields_to(own: Stamp, other: Stamp) -> bool:
    """Replicas stay rather than `serve`, and `serve` rather than `sweep`; of equals, the older."""
    return _rank(other) < _rank(own)


def _rank(stamp: Stamp) -> tuple[bool, bool, datetime, str]:
    return stamp.role != REPLICA, stamp.role != SERVE, stamp.since, stamp.id


class Presence:
    def __init__(
        self, role: str = SERVE, now: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self._now = now
        self._own = Stamp(role=role, id=secrets.token_hex(4), since=now(), at=now())
        self._leaving_since: datetime | None = None
        self._met: set[str] = set()
        self._superior: Stamp | None = None

    def stamped(self, card: Card) -> Card:
        return card.evolve(stamp=self._own.evolve(at=self._leaving_since or self._now()))

    def leave(self) -> None:
        """The writes with which this process finishes must not stop its successor."""
        self._leaving_since = self._now()

    def notice(self, card: Card | None) -> None:
        """Given each card that is read. Raises `Later` once this process has to stand down."""
        other = card.stamp if card else None
        if other and other.id not in self._met and overlaps(self._own, other):
            self._met.add(other.id)
            if yields_to(self._own, other):
                self._superior = other
            else:
                log.warning("a second writer has to stand down", other=_described(other))
        self._hold_back()

    async def allow_write(self) -> None:
        self._hold_back()

    def require_precedence(self) -> None:
        if other := self._superior:
            raise SecondWriter(f"Another process, {_described(other)}, writes as this App")

    def _hold_back(self) -> None:
        if self._superior:
            raise Later("this process is standing down", self._now() + timedelta(hours=1))


def _described(stamp: Stamp) -> str:
    what = "a replica" if stamp.role == REPLICA else f"a `wakeline {stamp.role}`"
    return f"{what} started at {stamp.since:%Y-%m-%d %H:%M:%S} UTC"
