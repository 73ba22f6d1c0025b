"""GitHub's REST and GraphQL APIs, as one identity sees them."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import urljoin

from gidgethub.sansio import RateLimit

from bot.github.http.budget import Budget
from bot.github.http.clock import Moment
from bot.github.http.connection import Connection
from bot.github.http.documents import Mutation, aliased, batch_document
from bot.github.http.errors import GitHubError, Unavailable
from bot.github.http.messages import Reply, Request
from bot.github.http.pacing import Priority
from bot.github.http.problems import QueryProblem, judge_part
from bot.github.http.queries import Queries
from bot.github.http.routes import expand

PAGE_SIZE = 100


class Gateway:
    """Every method returns a whole answer or raises a `GitHubError`.

    A route is a template from GitHub's OpenAPI description, such as "/repos/{owner}/{repo}/issues".
    `repo="acme/app"` fills both of its names, and other variables go in the query string.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._queries = Queries(connection)

    @property
    def lacking_fields(self) -> frozenset[str]:
        """Those that this server has proved too old for, and that queries now leave out."""
        return self._queries.lacking

    @property
    def quota(self) -> dict[str, int]:
        """What remains of each resource's hourly limit, as GitHub last reported it."""
        return {resource: limit.remaining for resource, limit in self.limits.items()}

    @property
    def limits(self) -> Mapping[str, RateLimit]:
        return self._connection.limits

    @property
    def unanswered_writes(self) -> int:
        """Those on their way, and those whose sender was cancelled before the answer."""
        return self._connection.unanswered_writes

    @property
    def before_write(self) -> Callable[[], Awaitable[None]] | None:
        """Awaited just before each try of a write; by raising, it stops the write."""
        return self._connection.before_write

    @before_write.setter
    def before_write(self, check: Callable[[], Awaitable[None]] | None) -> None:
        self._connection.before_write = check

    @property
    def budget(self) -> Budget:
        return self._connection.budget

    def now(self) -> datetime:
        return self._connection.clock.now()

    def mark(self) -> Moment:
        return self._connection.clock.mark()

    async def get(self, route: str, **variables: object) -> Any:
        return (await self._connection.send(Request("GET", self._url(route, variables)))).data

    async def get_if_changed(self, route: str, etag: str | None, **variables: object) -> Reply:
        """A reply that is `unchanged` has no data, and costs no quota."""
        return await self._connection.send(Request("GET", self._url(route, variables), etag=etag))

    async def get_or_create(self, route: str, data: Any, **variables: object) -> tuple[Any, bool]:
        """A POST that GitHub answers with 200 if the thing exists. Says whether it is new.

        It is for settling a race, so it does not wait its turn among the writes.
        """
        reply = await self._connection.send(Request("POST", self._url(route, variables), data))
        return reply.data, reply.status == 201

    async def pages(
        self, route: str, *, key: str | None = None, **variables: object
    ) -> AsyncIterator[Any]:
        """Each item of a list. `key` names the list where GitHub wraps it in an object."""
        url: str | None = self._url(route, {"per_page": PAGE_SIZE, **variables})
        while url:
            reply = await self._connection.send(Request("GET", url))
            for item in _items(reply, key):
                yield item
            url = reply.next_page and urljoin(url, reply.next_page)

    async def write(
        self,
        method: str,
        route: str,
        data: Any = None,
        *,
        priority: Priority = Priority.COMMAND,
        creates: bool = False,
        **variables: object,
    ) -> Any:
        """A POST that is not answered raises `Unclear`. Other methods are tried again first."""
        url, repeatable = self._url(route, variables), method.upper() != "POST"
        request = Request(
            method, url, data, repeatable=repeatable, priority=priority, creates=creates
        )
        return (await self._connection.send(request)).data

    async def query(
        self,
        document: str,
        variables: Mapping[str, Any],
        *,
        tolerate: Callable[[QueryProblem], bool] | None = None,
    ) -> dict[str, Any]:
        """The query's data. Any error that `tolerate` does not accept fails the whole read.

        An object that is hidden inside the answer is no error: a `Hidden` stands for it.
        A list that selects `more: pageInfo { hasNextPage endCursor }` is read to its end,
        for which the object that holds it must select `__typename` and `id`.
        """
        return await self._queries.run(document, variables, tolerate)

    async def mutate(
        self,
        batch: Sequence[Mutation],
        *,
        priority: Priority = Priority.COMMAND,
        creates: bool = False,
    ) -> list[dict[str, Any] | GitHubError]:
        """Run mutations in order, in one request, and return the result or error of each."""
        if not batch:
            return []
        inputs = {alias: dict(part.input) for alias, part in aliased(batch).items()}
        request = Request(
            "POST",
            self._connection.settings.graphql_url,
            {"query": batch_document(batch), "variables": inputs},
            graphql="mutation",
            repeatable=False,
            priority=priority,
            creates=creates,
        )
        reply = await self._connection.send(request)
        data, resume_at = reply.fields.get("data") or {}, self._connection.pause.until
        return [judge_part(alias, data, reply.problems, resume_at) for alias in inputs]

    def _url(self, route: str, variables: Mapping[str, object]) -> str:
        return expand(self._connection.settings.api_url, route, variables)


def _items(reply: Reply, key: str | None) -> list[Any]:
    items = reply.data if key is None else reply.fields.get(key)
    if not isinstance(items, list):
        raise Unavailable(f"The answer to {reply.request} holds no list", reply.status)
    return items
