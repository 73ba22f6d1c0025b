"""Connections. A cursor holds a sort key, so a list that changes between pages skips nothing."""

import base64
import json
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from bot.sandbox.errors import Json, Refusal
from bot.sandbox.model import Node

Key = tuple[Any, ...]


@dataclass
class Ordered:
    """A resolver's answer when the order is not that of its list."""

    things: Sequence[Any]
    key: Callable[[Any], Key]
    descending: bool = False
    edge: Callable[[Any], Json] | None = None
    """What an edge says of its node."""


class Page:
    def __init__(
        self,
        things: Ordered | Sequence[Any],
        first: int | None = None,
        last: int | None = None,
        before: str | None = None,
        after: str | None = None,
    ) -> None:
        rows = _keyed(things)
        descending = isinstance(things, Ordered) and things.descending
        start = _count_up_to(rows, after, descending, inclusive=True) if after else 0
        end = _count_up_to(rows, before, descending, inclusive=False) if before else len(rows)
        if first is not None:
            end = min(end, start + first)
        if last is not None:
            start = max(start, end - last)
        self._rows = rows[start:end]
        self._edge = things.edge if isinstance(things, Ordered) else None
        self._has_earlier, self._has_later = start > 0, end < len(rows)
        self.total_count = self.issue_count = len(rows)

    @property
    def nodes(self) -> list[Any]:
        return [thing for _, thing in self._rows]

    @property
    def edges(self) -> list[Json]:
        more = self._edge or (lambda _: {})
        return [{"cursor": cursor(key), "node": thing} | more(thing) for key, thing in self._rows]

    @property
    def page_info(self) -> Json:
        return {
            "hasPreviousPage": self._has_earlier,
            "hasNextPage": self._has_later,
            "startCursor": cursor(self._rows[0][0]) if self._rows else None,
            "endCursor": cursor(self._rows[-1][0]) if self._rows else None,
        }


def cursor(key: Key) -> str:
    return base64.b64encode(json.dumps(key).encode()).decode()


def _keyed(things: Ordered | Sequence[Any]) -> list[tuple[Key, Any]]:
    """Nodes go by id unless told otherwise, and anything else by its place."""
    if isinstance(things, Ordered):
        rows = [(things.key(thing), thing) for thing in things.things]
        return sorted(rows, key=itemgetter(0), reverse=things.descending)
    if things and all(isinstance(thing, Node) for thing in things):
        return _keyed(Ordered(things, lambda node: (node.id,)))
    return [((place,), thing) for place, thing in enumerate(things)]


def _count_up_to(rows: list[tuple[Key, Any]], text: str, descending: bool, inclusive: bool) -> int:
    try:
        mark = tuple(json.loads(base64.b64decode(text)))

        def is_past(row: tuple[Key, Any]) -> bool:
            return not inclusive if row[0] == mark else (row[0] < mark) == descending

        return bisect_left(rows, True, key=is_past)
    except (ValueError, TypeError):
        message = f"`{text}` does not appear to be a valid cursor."
        raise Refusal(422, message, graphql_type="INVALID_CURSOR_ARGUMENTS") from None
