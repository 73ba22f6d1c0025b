"""Gets a GraphQL query its whole answer, as far as this server and this token can give one."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from bot.github.http.connection import Connection
from bot.github.http.errors import Unavailable
from bot.github.http.hidden import mark_hidden
from bot.github.http.messages import Reply, Request
from bot.github.http.problems import QueryProblem, error_of

Json = dict[str, Any]
Variables = Mapping[str, Any]
Tolerance = Callable[[QueryProblem], bool] | None

NEWER_FIELD = re.compile(
    r"'(blockedBy|duplicateOf|issueType|subIssues|combinedSlug)' "
    r"(?:doesn't exist on type|field requires one)"
)
"""Older Enterprise Servers lack the first four. A token without `read:org` may not name teams."""


class Queries:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.lacking: frozenset[str] = frozenset()
        """The newer fields that this server has refused. They are not asked for again."""

    async def run(self, document: str, variables: Variables, tolerate: Tolerance) -> Json:
        data = await self._once(document, variables, tolerate)
        for holder, key in _unfinished(data) if "more: pageInfo" in document else ():
            await self._add_page(holder, key, document, variables, tolerate)
        return data

    async def _add_page(
        self, holder: Json, key: str, document: str, variables: Variables, tolerate: Tolerance
    ) -> None:
        from bot.github.http.rewriting import next_page

        query, used = next_page(document, holder["__typename"], key)
        place = {"holder": holder["id"], "cursor": holder[key]["more"]["endCursor"]}
        given = {name: value for name, value in variables.items() if name in used}
        data = await self._once(query, given | place, tolerate)
        if not (page := (data["node"] or {}).get(key)):
            raise Unavailable(f"GitHub did not give the rest of a list ({key})", 200)
        holder[key] = page | {"nodes": holder[key]["nodes"] + page["nodes"]}

    async def _once(self, document: str, variables: Variables, tolerate: Tolerance) -> Json:
        reply = await self._send(document, variables)
        data = reply.fields.get("data")
        problems = [each for each in reply.problems if not mark_hidden(data, each)]
        if problems := [each for each in problems if not (tolerate and tolerate(each))]:
            raise error_of(problems)
        if not isinstance(data, dict):
            raise Unavailable(str(reply), reply.status)
        return data

    async def _send(self, document: str, variables: Variables) -> Reply:
        left_out = self.lacking
        payload = {"query": _without(document, left_out), "variables": dict(variables)}
        url = self._connection.settings.graphql_url
        reply = await self._connection.send(Request("POST", url, payload, graphql="query"))
        refused = {found[1] for it in reply.problems if (found := NEWER_FIELD.search(it.message))}
        if refused <= left_out:
            return reply
        self.lacking |= refused
        return await self._send(document, variables)


def _unfinished(data: Json) -> Iterator[tuple[Json, str]]:
    """Each list that has another page, until the caller has added them all.

    It sees every value of every reply in a sweep, so it makes no call for a plain one.
    """
    unseen = [data]
    while unseen:
        holder = unseen.pop()
        for key, value in holder.items():
            if type(value) is dict:
                while "more" in value and "id" in holder and value["more"]["hasNextPage"]:
                    yield holder, key
                    value = holder[key]
                unseen.append(value)
            elif type(value) is list:
                unseen += [each for each in value if type(each) is dict]


def _without(document: str, fields: frozenset[str]) -> str:
    if not any(field in document for field in fields):
        return document
    from bot.github.http.rewriting import without

    return without(document, fields)
