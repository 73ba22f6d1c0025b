"""What a person has been told, by the App or by GitHub."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from typing import Literal

from contracts.core.base import Model
from contracts.core.markers import hidden_size

MOST_KEYS = 30
ROOM_ON_A_CARD, ROOM_IN_A_REPORT = 6000, 8000
"""Characters. The oldest messages make way."""


class Telling(Model):
    """One message, as far as it was about one repository. It is stored once, however long."""

    to: str
    at: datetime
    way: Literal["channel", "mention"]
    digest: bool = False
    stalls: bool = False
    """It named a stall."""
    minor: bool = False
    """It was a digest, or could have waited for one."""
    needs: tuple[str, ...] = ()
    """The keys of its first needs, such as `12:review`."""
    more: int = 0
    horizon: datetime | None = None
    """Stands for the rest: it covered every need that had begun by then."""

    @property
    def items(self) -> list[int]:
        numbers = (int(key.partition(":")[0]) for key in self.needs)
        return list(dict.fromkeys(filter(None, numbers)))


def latest(tellings: Iterable[Telling], room: int) -> tuple[Telling, ...]:
    """Each once, oldest first."""
    distinct = {(it.at, it.to): it for it in tellings}
    newest = [distinct[key] for key in sorted(distinct, reverse=True)]
    sizes = accumulate(hidden_size(it) + 1 for it in newest)
    return tuple(reversed([it for it, size in zip(newest, sizes, strict=True) if size <= room]))


@dataclass(frozen=True, slots=True)
class Attention:
    """What people know of an item's turn with no word from the App. No card has to store it."""

    knows: tuple[str, ...] = ()
    """Those who took the turn themselves, or whom GitHub told of it."""
    caused_by: str | None = None
    """Whose act led to the turn."""
    looked: tuple[tuple[str, datetime], ...] = ()
    """When each person last did something here."""
    answered_at: datetime | None = None
    """When the outsider for whose silence it was closed did answer."""
    answered_by: str | None = None
