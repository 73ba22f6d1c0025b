"""How an agent is started, and how its output is read."""

import shutil
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.runs.lines import Report


@dataclass(frozen=True)
class Assignment:
    """One run. The agent starts in `worktree`, with the prompt on stdin, and writes to `log`."""

    item: ItemRef
    actor: str
    session: str
    why: str
    """What woke it, such as `ready`, `checks` or `answer`."""
    worktree: Path
    log: Path
    notes: Path
    """A file in which an `Agent` can keep something until its next run in this worktree."""


class Ending(NamedTuple):
    report: Report
    """It is posted, so its reason must hold none of the log."""
    remedy: str = ""
    """For the runner's own output: what a person must do before any run can work."""
    is_forgotten: bool = False
    """The session to resume was gone, so nothing was done. The next start is afresh."""


class Agent(Protocol):
    @property
    def name(self) -> str | None:
        """Of a client, which is also the usual name of its actor."""

    @property
    def has_tools(self) -> bool:
        """Whether it is given the MCP server, so that the prompt names tools and not commands."""

    def command(self, assignment: Assignment) -> Sequence[str]: ...

    def ending(self, assignment: Assignment, exit_code: int) -> Ending:
        """A negative code is a signal."""


class Command:
    """Any command. Nothing is made of its output."""

    name, has_tools = None, False

    def __init__(self, words: Sequence[str]) -> None:
        self._words = (find_program(words[0]), *words[1:])

    def command(self, assignment: Assignment) -> Sequence[str]:
        return self._words

    def ending(self, assignment: Assignment, exit_code: int) -> Ending:
        return Ending(Report("end", how_it_ended(exit_code)))


def find_program(name: str) -> str:
    """From where the runner was started, so that a branch cannot put another in its place."""
    if (found := shutil.which(name)) is None:
        raise InputError(f"{name!r} is not on the PATH, or is not executable.")
    return str(Path(found).absolute())


def how_it_ended(exit_code: int) -> str:
    if exit_code < 0:
        return f"The agent was ended by signal {-exit_code} ({signal.strsignal(-exit_code)})."
    return f"The agent exited with code {exit_code}."
