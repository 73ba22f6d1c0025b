"""Connecting to GitHub from a command. A personal token reads through the same code as the App."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from bot.config.logs import configure_logging
from bot.config.settings import Settings
from bot.github import GitHub
from bot.github.nodes import AppIdentity
from bot.reading.cache import Cache

Result = TypeVar("Result")


def run_with_github(settings: Settings, work: Callable[[GitHub], Awaitable[Result]]) -> Result:
    """Set up the logs, connect, do `work` and disconnect."""

    async def connected() -> Result:
        async with GitHub(settings) as github:
            return await work(github)

    configure_logging(settings, retries=False)
    return asyncio.run(connected())


def personal_cache(settings: Settings, github: GitHub) -> Cache:
    slug = settings.app_slug and settings.app_slug.lower().removesuffix("[bot]")
    return Cache(github.as_person(), AppIdentity(slug and f"{slug}[bot]"))


def run_as_person(settings: Settings, work: Callable[[Cache], Awaitable[Result]]) -> Result:
    return run_with_github(settings, lambda github: work(personal_cache(settings, github)))
