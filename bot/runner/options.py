"""What a runner is told to do, and what its parts share."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Setup:
    options: Options
    settings: Settings
    workspace: Workspace
    watch: Watch
    tell: Tell
