"""What the `errors` of a GraphQL reply mean, for a query and for each part of a batch."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from bot.github.http.errors import (
    Deferred,
    Forbidden,
    GitHubError,
    Invalid,
    NotFound,
    TooSlow,
    Unavailable,
    Unclear,
)

LIMIT_WORDS = re.compile(r"rate limit|abuse detection|submitted too quickly", re.I)
KINDS: dict[str, type[GitHubError]] = {
    "NOT_FOUND": NotFound,
    "FORBIDDEN": Forbidden,
    "INSUFFICIENT_SCOPES": Forbidden,
    "INTERNAL": Unavailable,
    "SERVICE_UNAVAILABLE": Unavailable,
    "TIMEOUT": TooSlow,
    "RESOURCE_LIMITS_EXCEEDED": TooSlow,
    "MAX_NODE_LIMIT_EXCEEDED": TooSlow,
}
# NotFound comes last: callers take it for a fact, so any other trouble must outrank it.
WORST_FIRST = [TooSlow, Unavailable, Invalid, Forbidden, NotFound]


@dataclass(frozen=True)
class QueryProblem:
    type: str | None
    path: tuple[str | int, ...]
    message: str

    @classmethod
    def of(cls, error: Mapping[str, Any]) -> Self:
        return cls(error.get("type"), tuple(error.get("path") or ()), error.get("message") or "")


def is_limit(problem: QueryProblem) -> bool:
    if problem.type in {None, "FORBIDDEN", "UNPROCESSABLE"}:
        return bool(LIMIT_WORDS.search(problem.message))
    return problem.type in {"RATE_LIMITED", "RATE_LIMIT"}


def kind_of(problem: QueryProblem) -> type[GitHubError]:
    if problem.type is not None:
        return KINDS.get(problem.type, Invalid)
    if re.search(r"\btime ?out|timed ?out|in time\b", problem.message, re.I):
        return TooSlow
    return Unavailable if "went wrong" in problem.message else Invalid


def error_of(problems: Sequence[QueryProblem]) -> GitHubError:
    worst = min(problems, key=lambda problem: WORST_FIRST.index(kind_of(problem)))
    return kind_of(worst)(f"GitHub answered: {worst.message}", 200)


def judge_part(
    alias: str, data: Mapping[str, Any], problems: Sequence[QueryProblem], resume_at: datetime
) -> dict[str, Any] | GitHubError:
    """The result of one mutation in a batch. A refusal is claimed only where it is certain."""
    own = [problem for problem in problems if problem.path[:1] == (alias,)]
    result = data.get(alias)
    if not own and isinstance(result, dict):
        return result
    # With no data at all, the document was refused before any part ran.
    blamed = own if own or data else problems
    if not blamed or any(len(problem.path) > 1 for problem in own):
        return Unclear("GitHub's answer to a write was incomplete", 200)
    if all(map(is_limit, blamed)):
        return Deferred("GitHub's rate limit is reached", resume_at, 200)
    error = error_of(blamed)
    if isinstance(error, Unavailable):
        return Unclear(f"GitHub failed during a write: {blamed[0].message}", 200)
    return error
