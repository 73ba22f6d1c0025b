"""What a runner is told to do, and what its parts share."""

import shlex
from dataclasses import dataclass
from itertools import pairwise

from bot.client.watch import Watch
from bot.config.settings import Settings
from bot.runner.agent import Agent
from bot.runner.events import Tell
from bot.runner.workspace import Workspace


@dataclass(frozen=True)
class Options:
    repo: str
    agent: Agent
    actor: str | None = None
    jobs: int = 1
    timeout: float = 7200
    """Seconds."""
    runs_per_day: int = 50
    once: bool = False
    typed: tuple[str, ...] = ("wakeline", "run")
    """The command line that started it."""

    def command_as(self, name: str) -> str:
        """What follows `--` is the agent's own, and stays as it is."""
        end = self.typed.index("--") if "--" in self.typed else len(self.typed)
        pairs = pairwise(("", *self.typed[:end]))
        kept = [it for last, it in pairs if "--as" not in (last, it.partition("=")[0])]
        return shlex.join([*kept, "--as", name, *self.typed[end:]])


@dataclass(frozen=True)
class Setup:
    options: Options
    settings: Settings
    workspace: Workspace
    watch: Watch
    tell: Tell
