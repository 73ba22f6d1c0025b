"""Starting a runner. What is wrong with the machine is found before any task could be blamed."""

from contextlib import suppress
from pathlib import Path

from bot.client.client import Client
from bot.client.connection import personal_cache
from bot.client.state_folder import state_folder
from bot.client.watch import Watch
from bot.config.settings import Settings
from bot.git.clone import Clone
from bot.git.command import GitError
from bot.github import GitHub, GitHubError
from bot.runner.environment import warnings
from bot.runner.events import Event, Tell
from bot.runner.loop import Runner
from bot.runner.options import Options, Setup
from bot.runner.workspace import Workspace
from contracts.core.base import InputError


async def run_in(directory: Path, options: Options, settings: Settings, tell: Tell) -> Runner:
    """Returns only with --once."""
    workspace = Workspace(await _clone(directory))
    for reason in await warnings(workspace.clone):
        tell(Event("warning", reason))
    async with workspace.changing_the_clone():
        await workspace.clone.fetch()
    async with GitHub(settings) as github:
        actor = await _actor_for(options, github, settings)
        watch = Watch.of_repos(github, settings, actor, [options.repo])
        runner = Runner(Setup(options, settings, workspace, watch, tell))
        try:
            await runner.run()
        except InputError:
            with suppress(GitHubError):  # The first error then says more.
                await _refuse_a_former_name(actor or options.agent.name, options, github, settings)
            raise
    return runner


async def _refuse_a_former_name(
    name: str | None, options: Options, github: GitHub, settings: Settings
) -> None:
    repo = (await Client(personal_cache(settings, github), None).access(options.repo)).repo
    if name and (new := (await repo.renames()).get(name.lower())) in repo.policy.actors:
        command = options.command_as(str(new))
        raise InputError(f"The agent {name} is now called {new}. Start: {command}") from None


async def _actor_for(options: Options, github: GitHub, settings: Settings) -> str | None:
    """A shared account's token names no agent. The client's name does, if that account has it."""
    if options.actor or not (name := options.agent.name):
        return options.actor
    client = Client(personal_cache(settings, github), None)
    policy = (await client.access(options.repo)).me.policy
    return name if name in policy.agents_on(await client.viewer()) else None


async def _clone(directory: Path) -> Clone:
    try:
        clone = await Clone.find(directory, state_folder())
    except GitError as error:
        raise InputError(f"Start it in a clone of the repository. {error}") from None
    if not clone.has_origin:
        raise InputError("This clone has no remote `origin`, to which the agents' work would go.")
    return clone
