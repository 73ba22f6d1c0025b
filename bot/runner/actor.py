"""Which actor a runner is, when nobody has said."""

from bot.client.client import Client
from bot.client.connection import personal_cache
from bot.config.settings import Settings
from bot.github import GitHub
from bot.runner.options import Options


async def actor_for(options: Options, github: GitHub, settings: Settings) -> str | None:
    """A shared account's token names no agent. The client's name does, if that account has it."""
    if options.actor or not (name := options.agent.name):
        return options.actor
    client = Client(personal_cache(settings, github), None)
    policy = (await client.access(options.repo)).me.policy
    return name if name in policy.agents_on(await client.viewer()) else None
