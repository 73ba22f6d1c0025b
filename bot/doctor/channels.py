"""Whether the settings for notifications and replies can work. Nothing is sent."""

from collections.abc import AsyncIterator

from bot.config.environment import SettingsError
from bot.config.settings import Settings
from bot.doctor.result import Result, ok, problem, warning
from bot.notify.channels import open_channels
from bot.notify.settings import NotifySettings
from bot.reading.repository import Repository
from contracts.workflow.actors import OPERATOR
from handlers.views.policy_meaning import WAYS_OUT, nobody_to_approve


async def check_channels(settings: Settings, repo: Repository) -> AsyncIterator[Result]:
    try:
        own = settings.section(NotifySettings)
        reached = {channel.actor for channel in open_channels(own).values()}
    except SettingsError as error:
        yield problem(str(error))
        return
    if reached:
        yield ok(f"Apprise can use the addresses of {_listed(reached)}. None was tried.")
    if strangers := {name for name in reached | own.repliers if not await _is_known(name, repo)}:
        message = f"{repo.name} has no collaborator, actor or lane named {_listed(strangers)}."
        yield warning(message, "Check the spelling, unless it is meant for another repository.")
    if stuck := nobody_to_approve(repo.policy, own.repliers):
        yield warning(stuck, WAYS_OUT)
    # Whoever has a token can sign in to the inbox, which needs no channel.
    if unreached := own.repliers - reached - {name for _, name in own.tokens}:
        message = f"No approval code can reach {_listed(unreached)}."
        yield warning(message, "List an address under that login in WAKELINE_CHANNELS.")


async def _is_known(name: str, repo: Repository) -> bool:
    if name in (OPERATOR, *repo.policy.actors, *repo.policy.lanes):
        return True
    return await repo.people.permission(repo.name, name) not in ("missing", "none")


def _listed(names: set[str]) -> str:
    return ", ".join(sorted(names))
