"""`open-work --everyone`: the inbox's overview, for all people at once."""

from collections.abc import Sequence
from functools import partial

import typer

from bot.client.connection import run_as_person
from bot.client.sources import NO_REPOSITORY
from bot.config.env_files import load_settings
from bot.github import GitHubError
from bot.openwork.session import repos_in
from bot.openwork.state import Scope
from bot.reading import scan
from bot.reading.cache import Cache
from bot.reading.stalls import unsilenced
from bot.terminal.exits import NO_ANSWER
from contracts.core.base import InputError
from contracts.core.text import one_line
from handlers.interruptions.needs import Need, needs_in
from handlers.overview.model import Source
from handlers.overview.overview import Overview, overview
from handlers.overview.text import overview_text


def show_everyone(scope: Scope) -> int:
    settings = load_settings()
    if not (names := repos_in(scope, settings)):
        raise InputError(f"Which repositories? {NO_REPOSITORY}")
    view, failed = run_as_person(settings, partial(_read, names))
    for source, error in failed.items():
        typer.echo(f"INCOMPLETE. Could not read {source}: {one_line(str(error), 300)}")
    typer.echo(overview_text(view, next(it.policy.zone for it in view.sources.values())))
    return NO_ANSWER if failed else 0


async def _read(names: Sequence[str], cache: Cache) -> tuple[Overview, dict[object, Exception]]:
    """A repository that cannot be read is named, unless none can be."""
    failed: dict[object, Exception] = {}
    for name in names:
        try:
            await cache.add_repo(name)
        except GitHubError as error:
            failed[name] = error
    if not (repos := list(cache.repos.values())):
        raise failed[names[0]]
    failed.update((await scan.load(cache, repos)).items())
    now, needs = cache.gateway.now(), list[Need]()
    for repo in repos:
        needs += needs_in(repo.name, cache.index, repo.policy, await unsilenced(cache, repo), now)
    sources = (Source(repo.name, repo.policy, cache.index) for repo in repos)
    return overview(sources, needs, now), failed
