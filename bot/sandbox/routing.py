"""The table of routes, spelled as in GitHub's OpenAPI description, and one request to a route."""

import inspect
import keyword
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar
from urllib.parse import unquote

from pydantic import ConfigDict, ValidationError, validate_call
from yarl import URL

from bot.sandbox.access import Caller
from bot.sandbox.errors import Json, Refusal, found
from bot.sandbox.model import Issue, Item, PullRequest, Repository
from bot.sandbox.world import World

T = TypeVar("T")
Handler = TypeVar("Handler", bound=Callable[..., Any])
Audience = Literal["token", "jwt", "anyone"]

LARGEST_PAGE = 100
MAY_HOLD_SLASHES = ("ref", "path", "branch", "basehead")


@dataclass
class Route:
    method: str
    template: str
    handler: Callable[..., Any]
    status: int
    scope: str | None  # the permission that an App needs even to read it
    audience: Audience

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(re.sub(r"\{(\w+)\}", _placeholder, self.template))

    @cached_property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.handler).parameters)[1:]

    @cached_property
    def _validated(self) -> Callable[..., Any]:
        return validate_call(config=ConfigDict(arbitrary_types_allowed=True))(self.handler)

    def __call__(self, subject: object, given: Json) -> Any:
        """A handler's signature is its route's input. Keys such as `from` gain an underscore."""
        named = {key + "_" * keyword.iskeyword(key): value for key, value in given.items()}
        try:
            return self._validated(subject, **named)
        except ValidationError as error:
            reasons = [f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()]
            raise Refusal(422, "Invalid request. " + "; ".join(reasons)) from None


class Routes(list[Route]):
    def on(
        self, line: str, status: int = 200, scope: str | None = None, audience: Audience = "token"
    ) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            method, template = line.split()
            self.append(Route(method, template, handler, status, scope, audience))
            return handler

        return register

    def match(self, method: str, raw_path: str) -> tuple[Route, dict[str, str]]:
        for route in self:
            if route.method == method and (match := route.pattern.fullmatch(raw_path)):
                return route, {name: unquote(text) for name, text in match.groupdict().items()}
        raise Refusal(404, "Not Found")


class Call:
    """One REST request. What its path names is looked up, and refused, as GitHub does."""

    def __init__(self, caller: Caller, method: str, url: URL, root: str, path: dict[str, str]):
        self.caller = caller
        self.world: World = caller.world
        self.method = method
        self.url = url
        self.root = root  # the API's address, with Enterprise Server's prefix if it was used
        self.path = path
        self.headers: dict[str, str] = {}
        self.given: Json = {}
        self.accept = ""

    @cached_property
    def repo(self) -> Repository:
        name = f"{self.path['owner']}/{self.path['repo']}".lower()
        repo = self.world.names.get(name)
        if repo is None or not self.caller.sees(repo):
            raise Refusal(404, "Not Found")
        if repo.name_with_owner.lower() != name:
            rest = self.url.raw_path.partition("/repos/")[2].split("/")[2:]
            raise self._moved(repo, rest)
        return repo

    @cached_property
    def item(self) -> Item:
        number = int(self.path.get("issue_number") or self.path["pull_number"])
        if number in self.repo.departed:
            raise self._departed(self.repo.departed[number])
        item = found(self.repo.items.get(number))
        self.caller.must_read(self.repo, item.scope)
        return item

    @property
    def issue(self) -> Issue:
        return found(self.item if isinstance(self.item, Issue) else None)

    @property
    def pull(self) -> PullRequest:
        return found(self.item if isinstance(self.item, PullRequest) else None)

    def page(self, things: list[T], shape: Callable[[T], Json]) -> list[Json]:
        """Pages go by position, so a list that shrinks between two of them skips entries."""
        size, number = min(self._count("per_page", 30), LARGEST_PAGE), self._count("page", 1)
        last = -(-len(things) // size)
        links = {"prev": number - 1, "first": 1} if number > 1 else {}
        links |= {"next": number + 1, "last": last} if number < last else {}
        if links:
            urls = {name: self.url.update_query(page=page) for name, page in links.items()}
            self.headers["Link"] = ", ".join(f'<{url}>; rel="{rel}"' for rel, url in urls.items())
        return [shape(thing) for thing in things[(number - 1) * size : number * size]]

    def _count(self, name: str, default: int) -> int:
        text = self.url.query.get(name, "")
        return (int(text) or default) if re.fullmatch(r"\d{1,9}", text) else default

    def _departed(self, successor: Item | None) -> Refusal:
        if successor is None:
            return Refusal(410, "This issue was deleted")
        if not self.caller.sees(successor.repo):
            return Refusal(404, "Not Found")
        rest = self.url.raw_path.partition("/issues/")[2].split("/")[1:]
        return self._moved(successor.repo, ["issues", str(successor.number), *rest])

    def _moved(self, repo: Repository, rest: list[str]) -> Refusal:
        query = f"?{self.url.raw_query_string}" if self.url.query else ""
        location = "/".join([self.root, "repositories", str(repo.id), *rest]) + query
        status = 301 if self.method == "GET" else 307
        return Refusal(status, "Moved Permanently", headers={"Location": location})


@dataclass
class Reply:
    """For a handler whose status or content type varies."""

    body: Any
    status: int = 200
    content_type: str = "application/json"
    headers: dict[str, str] = field(default_factory=dict)


def _placeholder(match: re.Match[str]) -> str:
    name = match[1]
    if name.endswith(("_id", "_number")):
        return rf"(?P<{name}>\d{{1,18}})"
    return rf"(?P<{name}>{'.*' if name in MAY_HOLD_SLASHES else '[^/]+'})"
