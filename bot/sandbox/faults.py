"""Things that go wrong on purpose. `Settings` is the body of `POST /_sandbox/faults`."""

import random
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from bot.sandbox.errors import Json

Share = Annotated[float, Field(ge=0, le=1)]


@dataclass
class Request:
    """One API request, as the log keeps it and as faults match it."""

    method: str
    route: str
    path: str
    operation: str | None = None
    fields: tuple[str, ...] = ()  # a GraphQL operation's top-level fields, such as addComment
    who: str | None = None
    by_app: bool = False
    is_write: bool = False
    status: int = 0
    cost: int = 0  # of the hourly limit: requests for REST, points for GraphQL
    creates: bool = False  # it counts towards the limit on creating content


class Rule(BaseModel, extra="forbid"):
    """A fault for the next `count` requests that match."""

    fault: Literal["lost_reply", "status", "primary_limit", "secondary_limit"]
    match: str = ""
    who: str = "app"
    writes_only: bool = False
    count: int = Field(1, ge=0)
    status: int | None = Field(None, ge=200, le=599)
    retry_after: int | None = Field(60, ge=0)

    def applies(self, request: Request) -> bool:
        needs_write = self.writes_only or self.fault == "lost_reply"
        return (
            self.count > 0
            and (request.is_write or not needs_write)
            and _is_among(request, self.who)
            and self._matches(request)
        )

    def _matches(self, request: Request) -> bool:
        method, _, ending = self.match.rpartition(" ")
        if method not in ("", request.method):
            return False
        is_named = ending in (request.method, request.operation, *request.fields)
        return is_named or request.route.endswith(ending) or request.path.endswith(ending)


class Settings(BaseModel, extra="forbid"):
    seed: int = 0
    webhooks_lost: Share = 0
    webhooks_doubled: Share = 0
    webhooks_reordered: Share = 0
    list_lag: float = Field(0, ge=0)
    replies_lost: Share = 0
    outage: bool | Literal["app"] = False
    rate_limits: bool = True
    expire_tokens_after: int | None = Field(None, ge=0)
    hidden: list[str] = []
    hidden_from: str = "everyone"
    superseded_runs: bool = False
    most_pulls_with_checks: int | None = Field(None, ge=0)
    graphql_blocked: bool = False
    enterprise_version: str | None = Field(None, pattern=r"^\d+\.\d+\.\d+$")
    next: list[Rule] = []

    @property
    def has_dependencies(self) -> bool:
        version = self.enterprise_version
        return version is None or tuple(map(int, version.split("."))) >= (3, 19)


class Faults:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.settings = Settings()
        self._dice = random.Random(self.settings.seed)

    def merge(self, changes: Json) -> None:
        self.settings = Settings.model_validate(self.settings.model_dump() | changes)
        if "seed" in changes:
            self._dice.seed(self.settings.seed)

    def happens(self, share: float) -> bool:
        return share > 0 and self._dice.random() < share

    def take(self, request: Request) -> Rule | None:
        """The fault that befalls this request, if any."""
        if self.settings.outage is True or (self.settings.outage and request.by_app):
            return Rule(fault="status", status=503)
        for rule in self.settings.next:
            if rule.applies(request):
                rule.count -= 1
                return rule
        if request.by_app and request.is_write and self.happens(self.settings.replies_lost):
            return Rule(fault="lost_reply")
        return None

    def tokens_expire(self) -> bool:
        """Count one request made with an installation token; true when the count has run out."""
        left = self.settings.expire_tokens_after
        self.settings.expire_tokens_after = left - 1 if left else None
        return left == 0


def _is_among(request: Request, who: str) -> bool:
    return who in ("everyone", request.who) or (who == "app" and request.by_app)
