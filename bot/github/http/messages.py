"""A request, a reply, and what the reply means. No I/O.

gidgethub's own `GitHubAPI` is not used: it loses the headers of failed GraphQL replies, takes most
rate limits for bad requests, and lets a redirect turn a POST into a GET. Its sans-I/O core is.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from gidgethub import sansio

from bot.github.http.errors import Forbidden, GitHubError, GraphQLBlocked, Invalid, NotFound
from bot.github.http.pacing import Priority
from bot.github.http.problems import LIMIT_WORDS, QueryProblem, is_limit

REFUSALS: dict[int, type[GitHubError]] = {403: Forbidden, 404: NotFound, 410: NotFound}


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    data: Any = field(default=None, repr=False)
    graphql: Literal["query", "mutation"] | None = None
    repeatable: bool = True  # Sending it twice does no harm.
    priority: Priority | None = None  # Only writes have one.
    creates: bool = False
    etag: str | None = None  # Of the answer that the sender has. If it still holds, 304 comes back.

    def __str__(self) -> str:
        if self.graphql:
            return f"a GraphQL {self.graphql}"
        return f"{self.method} {urlsplit(self.url).path}"


@dataclass(frozen=True)
class Reply:
    request: Request
    status: int
    headers: Mapping[str, str]
    data: Any = field(repr=False)  # Decoded JSON, None for no body, or text for anything else.
    rate_limit: sansio.RateLimit | None = None
    next_page: str | None = None

    @classmethod
    def read(cls, request: Request, status: int, headers: Mapping[str, str], body: bytes) -> Self:
        try:
            # Read as a success whatever the status, since we judge failures ourselves.
            return cls(request, status, headers, *sansio.decipher_response(200, headers, body))
        except (ValueError, LookupError):
            return cls(request, status, headers, body.decode(errors="replace"))

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300 or self.unchanged

    @property
    def unchanged(self) -> bool:
        return self.status == 304 and self.request.etag is not None

    @property
    def fields(self) -> Mapping[str, Any]:
        return self.data if isinstance(self.data, dict) else {}

    @property
    def problems(self) -> list[QueryProblem]:
        errors = self.fields.get("errors") if self.request.graphql else None
        return [QueryProblem.of(error) for error in errors or () if isinstance(error, dict)]

    @property
    def garbled(self) -> bool:
        """A success whose body cannot be what GitHub meant, such as a proxy's page."""
        if not self.ok:
            return False
        if self.request.graphql:
            return not (isinstance(self.fields.get("data"), dict) or self.problems)
        expects_body = self.request.method == "GET" and self.status == 200
        return isinstance(self.data, str) or (expects_body and self.data is None)

    @property
    def unauthenticated(self) -> bool:
        """A JWT with a wrong App ID gets 404, which says nothing about what was asked for."""
        return self.status == 401 or (self.status == 404 and self.reason == "Integration not found")

    @property
    def limited(self) -> bool:
        if self.ok:
            return any(map(is_limit, self.problems))
        says_so = bool(LIMIT_WORDS.search(self.reason))
        if self.status == 403:
            return says_so or "retry-after" in self.headers or self.exhausted
        return self.status == 429 or (self.status == 422 and says_so)

    @property
    def exhausted(self) -> bool:
        return self.rate_limit is not None and self.rate_limit.remaining == 0

    @property
    def partly_applied(self) -> bool:
        """Whether some of a batch may have run, so that it must not be sent again."""
        if self.request.graphql != "mutation" or not self.ok:
            return False
        results = self.fields.get("data") or {}
        refused = {problem.path for problem in self.problems if is_limit(problem)}
        return any(value or not refused & {(), (alias,)} for alias, value in results.items())

    @property
    def reason(self) -> str:
        """GitHub's own words, with the details that it adds to a 422."""
        errors = self.fields.get("errors") or []
        details = map(_detail, errors if isinstance(errors, list) else [errors])
        return "; ".join(filter(None, [str(self.fields.get("message") or ""), *details]))[:500]

    def __str__(self) -> str:
        answer = f"GitHub answered {self.status} to {self.request}"
        return f"{answer}: {self.reason}" if self.reason else answer

    def refusal(self) -> GitHubError:
        kind = REFUSALS.get(self.status, Invalid)
        if kind is NotFound and self.request.graphql:
            # It is the endpoint that is missing, not what the query asked about.
            return GitHubError(f"{self}. Check GITHUB_API_URL", self.status)
        if kind is Forbidden and self.request.graphql and "suspended" not in self.reason:
            kind = GraphQLBlocked
        return kind(str(self), self.status)


def _detail(error: object) -> str:
    if not isinstance(error, dict):
        return str(error)
    return str(error.get("message") or f"{error.get('field')} {error.get('code')}")
