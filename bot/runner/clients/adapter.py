"""What an adapter is: arguments in, and the client's own account of a run out. It does no I/O."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from contracts.runs.model import Usage

EDIT = "edit"
"""Stands for any of a client's tools that change a file in the worktree."""

Trouble = Literal["limit", "login", "permissions"]


class Server(NamedTuple):
    """Our MCP server. `variables` names what it needs of the environment."""

    command: str
    args: Sequence[str]
    variables: Sequence[str]


@dataclass(frozen=True)
class Transcript:
    session: str | None = None
    """None if the client never began one."""
    usage: Usage | None = None
    trouble: Trouble | None = None
    """What would stop any task. A denied command is not that: the next may not need it."""
    resets_at: datetime | None = None
    advice: str = ""
    """For a run that failed, in our own words."""


class Adapter(Protocol):
    program: str
    title: str
    login: str
    """The command by which a person signs in."""
    takes_server: bool
    counts_whole_session: bool
    """Whether its tokens include those of the session's earlier runs."""

    def arguments(self, own: Sequence[str], server: Server, session: str | None) -> list[str]:
        """`own` are the user's. Nothing is added that permits anything."""

    def allowing(self, own: Sequence[str]) -> list[str]:
        """The user's arguments, with the least that lets it edit, publish and hand off."""

    def read(self, lines: Iterable[str], worktree: Path) -> Transcript:
        """Of stdout and stderr together. The last line may be cut short."""


def is_blocked(denied: set[str], worked: set[str]) -> bool:
    """Whether permissions would stop any task. Each name is `EDIT`, or one of the server's tools.

    Other denials are of a file or a tool that the user chose to withhold.
    """
    cannot_edit = EDIT in denied and not worked & {EDIT, "publish"}
    has_no_tool = bool(denied - {EDIT}) and not worked - {EDIT}
    return cannot_edit or has_no_tool or bool(denied & {"publish", "handoff"})


def event_in(line: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if line.startswith("{"):
            return dict(json.loads(line))
    return {}


def events_in(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    return filter(None, map(event_in, lines))


def usage_in(results: Sequence[Mapping[str, Any]]) -> Usage | None:
    """From the events that end a turn, which Claude Code and Droid write alike."""

    def tokens(*names: str) -> int:
        return sum((it.get("usage") or {}).get(name) or 0 for it in results for name in names)

    if not results:
        return None
    return Usage(
        seconds=round(sum(it.get("duration_ms") or 0 for it in results) / 1000),
        input_tokens=tokens("input_tokens", "cache_creation_input_tokens"),
        output_tokens=tokens("output_tokens"),
        cached_tokens=tokens("cache_read_input_tokens"),
    )


def without(words: Sequence[str], *options: str) -> list[str]:
    """Drops these options, each with its one value."""
    kept, rest = [], iter(words)
    for word in rest:
        if word in options:
            next(rest, None)
        elif word.partition("=")[0] not in options:
            kept.append(word)
    return kept
