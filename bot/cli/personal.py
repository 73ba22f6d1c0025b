"""Reading GitHub with a person's own token, through the same code as the App."""

from collections.abc import Awaitable, Callable

import typer

from bot.cli.running import Result, run_with_github
from bot.cli.terminal import readable
from bot.engine.repository import Repository
from bot.engine.watcher import Watcher
from bot.github import GitHub
from bot.github.nodes import AppIdentity
from bot.settings import Settings
from contracts.policy import Policy


def personal_watcher(settings: Settings, github: GitHub) -> Watcher:
    slug = settings.app_slug and settings.app_slug.lower().removesuffix("[bot]")
    return Watcher(github.as_person(), AppIdentity(slug and f"{slug}[bot]"))


def run_as_person(settings: Settings, work: Callable[[Watcher], Awaitable[Result]]) -> Result:
    return run_with_github(settings, lambda github: work(personal_watcher(settings, github)))


def policy_with_warning(repo: Repository) -> Policy:
    """The policy in force. If the file is broken, stderr says what holds instead."""
    if problems := repo.in_force.problems:
        instead = "its last valid version" if repo.in_force.usable else "the defaults"
        typer.echo(readable(f"{problems[0]}\nThe policy is broken: using {instead}."), err=True)
    return repo.policy
