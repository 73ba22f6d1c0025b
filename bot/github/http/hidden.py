"""Objects that a token may not see. GitHub answers 200, with a null and a FORBIDDEN error."""

from collections.abc import Iterator
from typing import Any, NoReturn

from bot.github.http.errors import GitHubError
from bot.github.http.problems import QueryProblem, error_of, is_limit

SUBJECT_DEPTH = 2
"""A repository, and what a query asks of it: an item, a list, the policy."""


class Hidden(dict[str, Any]):
    """Stands where the null was. It is false, as a null is, but to read from it is an error."""

    def __init__(self, problem: QueryProblem) -> None:
        super().__init__()
        self.problem = problem

    @property
    def field(self) -> str:
        """The path to what was refused, without the places in lists."""
        return ".".join(part for part in self.problem.path if isinstance(part, str))

    def error(self) -> GitHubError:
        message = f"{self.problem.message.rstrip('.')} ({self.field})"
        return error_of([QueryProblem(self.problem.type, self.problem.path, message)])

    def __missing__(self, _: str) -> NoReturn:
        raise self.error()


def mark_hidden(data: Any, problem: QueryProblem) -> bool:
    """Put a `Hidden` at the problem's null. False if the query is of no use without that object.

    A field that cannot be null passes its null to a parent, so it may lie above the path's end.
    """
    if problem.type != "FORBIDDEN" or is_limit(problem):
        return False
    holder = data
    for depth, step in enumerate(problem.path, 1):
        if isinstance(holder, Hidden):
            return True
        try:
            value = holder[step]
        except (LookupError, TypeError):
            return False
        if value is None:
            if is_part := isinstance(step, int) or depth > SUBJECT_DEPTH:
                holder[step] = Hidden(problem)
            return is_part
        holder = value
    return isinstance(holder, Hidden)


def objects_in(value: Any) -> Iterator[dict[str, Any]]:
    """Every object in a reply, each before those inside it."""
    unseen = [value]
    while unseen:
        each = unseen.pop()
        if isinstance(each, dict):
            yield each
            unseen += each.values()
        elif isinstance(each, list):
            unseen += each


def hidden_in(value: Any) -> list[Hidden]:
    return [each for each in objects_in(value) if isinstance(each, Hidden)]
