"""Many small queries in few requests: what is asked together is sent together."""

import asyncio
import json
import math
import re
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any

from bot.github import Gateway, QueryProblem, TooSlow, Unavailable
from bot.github.http.documents import with_fragments
from bot.github.http.problems import error_of
from bot.github.nodes import Node, absent, nodes
from bot.github.reader import EVENTS_IN_A_PAGE, SMALLEST_PAGE

HEAVIEST = 250
"""Whole items in one request. A page of the App's sweep has 200."""
LIGHT = 0.05
"""The weight of an item's name and labels alone."""
QUIET_TURNS = 30
PAGE = "totalCount pageInfo { hasNextPage endCursor }"

_IS_A_FACT = absent("nodes", "other")


@dataclass(frozen=True)
class _Part:
    field: str
    weight: int
    answer: "asyncio.Future[Any]"


def literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


class Batch:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._waiting: list[_Part] = []
        self._sender: asyncio.Task[None] | None = None
        self._most = HEAVIEST

    async def ask(self, field: str, weight: int = 1) -> Any:
        """The value of one top-level field. An error in another field does not fail it."""
        part = _Part(field, weight, asyncio.get_running_loop().create_future())
        self._waiting.append(part)
        if self._sender is None or self._sender.done():
            self._sender = asyncio.create_task(self._send_all())
        return await part.answer

    async def by_ids(self, ids: list[str], selection: str) -> list[Node | None]:
        chunks = (literal(ids[start : start + 100]) for start in range(0, len(ids), 100))
        asked = (self.ask(f"nodes(ids: {chunk}) {{ {selection} }}", 5) for chunk in chunks)
        return [node for found in await asyncio.gather(*asked) for node in found]

    async def pages(
        self, field: Callable[[str, str], str], expected: int, weight: float = 1
    ) -> AsyncIterator[list[Node]]:
        """A long list is read from both ends at once, which halves the requests.

        `field` takes a direction and paging arguments, and selects `PAGE` and nodes with ids.
        """
        cursors: dict[str, str | None] = dict.fromkeys(["ASC", "DESC"][: 1 + (expected > 100)])
        seen: set[str] = set()
        size, most = min(100, max(math.ceil(expected / len(cursors)), SMALLEST_PAGE)), 100
        while True:
            asked = (
                self.ask(field(way, f"first: {size}, after: {literal(at)}"), int(size * weight))
                for way, at in cursors.items()
            )
            try:
                pages = [answer.get("page", answer) for answer in await asyncio.gather(*asked)]
            except TooSlow:
                if (most := size // 2) < SMALLEST_PAGE:
                    raise
                size = most
                continue
            size = most
            found = [node for page in pages for node in nodes(page)]
            fresh = {node["id"]: node for node in found if node["id"] not in seen}
            seen |= fresh.keys()
            yield list(fresh.values())
            met = len(fresh) < len(found) or all(len(seen) == page["totalCount"] for page in pages)
            if met or not all(page["pageInfo"]["hasNextPage"] for page in pages):
                return
            ends = [page["pageInfo"]["endCursor"] for page in pages]
            cursors = dict(zip(cursors, ends, strict=True))

    async def _send_all(self) -> None:
        while await self._gathered():
            parts = [self._waiting.pop(0)]
            while self._waiting and _weight([*parts, self._waiting[0]]) <= self._most:
                parts.append(self._waiting.pop(0))
            try:
                await self._send(parts)
            except Exception as error:
                if isinstance(error, TooSlow) and len(parts) > 1:
                    self._most = _weight(parts) // 2 - 1
                    self._waiting[:0] = parts
                else:
                    for part in parts:
                        _settle(part, error)

    async def _gathered(self) -> bool:
        """Let every task run until it has asked. Turns of the loop, unlike time, ignore load."""
        for _ in range(QUIET_TURNS):
            await asyncio.sleep(0)
        self._waiting = [part for part in self._waiting if not part.answer.done()]
        return bool(self._waiting)

    async def _send(self, parts: list[_Part]) -> None:
        problems: list[QueryProblem] = []

        def of_one_part(problem: QueryProblem) -> bool:
            problems.append(problem)
            return bool(problem.path) and not isinstance(error_of([problem]), TooSlow)

        text = _document([f"p{number}: {part.field}" for number, part in enumerate(parts)])
        data = await self._gateway.query(text, {}, tolerate=of_one_part)
        for number, part in enumerate(parts):
            alias, name = f"p{number}", part.field.partition("(")[0]
            own = [
                p
                for p in problems
                if p.path[0] == alias
                and not _IS_A_FACT(QueryProblem(p.type, (name, *p.path[1:]), p.message))
            ]
            missing = Unavailable("GitHub's answer is incomplete")
            _settle(part, error_of(own) if own else data.get(alias) or missing)


def _weight(parts: list[_Part]) -> int:
    return sum(part.weight for part in parts)


def _settle(part: _Part, result: object) -> None:
    if part.answer.done():
        return
    if isinstance(result, Exception):
        part.answer.set_exception(result)
    else:
        part.answer.set_result(result)


def _document(fields: list[str]) -> str:
    """The App's own fragments, with their variables set as in a sweep."""
    body = "\n".join(fields)
    reads_items = re.search(r"\.\.\.(Issue|Pull)Item\b", body)
    variables = f"($events: Int! = {EVENTS_IN_A_PAGE}, $before: String)" if reads_items else ""
    return with_fragments(f"query OpenWork{variables} {{\n{body}\n}}")
