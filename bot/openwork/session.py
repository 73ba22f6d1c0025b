"""One listing, from the settings to the saved state."""

import asyncio
import time
from contextlib import suppress

from bot.client.client import Client
from bot.client.connection import personal_cache, run_with_github
from bot.client.linear import Linear, LinearSettings
from bot.client.listing import Lister
from bot.client.memory import read_memory
from bot.client.names import read_actor, read_repo, read_repos
from bot.client.sources import Sources
from bot.config.env_files import load_settings
from bot.config.settings import Settings
from bot.github import GitHub
from bot.openwork.state import Scope, State, editing
from contracts.openwork.model import Memory, OpenWork
from handlers.openwork.agents import for_an_agent
from handlers.openwork.items import compared
from handlers.openwork.view import context_text

PATIENCE = 18.0
"""Seconds that a hook gives its sources, which leaves it time to report those that fail."""


def actor_in(scope: Scope, settings: Settings) -> str | None:
    return read_actor(scope.actor or settings.actor)


def client_for(scope: Scope, settings: Settings, github: GitHub) -> Client:
    return Client(personal_cache(settings, github), actor_in(scope, settings))


def repos_in(scope: Scope, settings: Settings) -> list[str]:
    return read_repos(scope.repos or settings.repos)


def lister_for(
    scope: Scope, settings: Settings, client: Client, within: float | None = None
) -> Lister:
    linear, repos = Linear(settings.section(LinearSettings)), repos_in(scope, settings)
    deadline = within and asyncio.get_running_loop().time() + within
    narrow, usual = bool(scope.repos), list(map(read_repo, settings.repos))
    return Lister(Sources(client, linear, repos, narrow=narrow, usual=usual, deadline=deadline))


async def gather(
    scope: Scope,
    settings: Settings,
    github: GitHub,
    *,
    within: float | None = None,
    memory: list[Memory] | None = None,
) -> OpenWork:
    """If `memory` is given, the actor's memory files are added to it."""
    client, repos = client_for(scope, settings, github), repos_in(scope, settings)
    lister = lister_for(scope, settings, client, within)

    async def files(name: str) -> list[Memory]:
        return await read_memory(client.batch, await client.access(name))

    wanted = () if memory is None else repos
    reading = asyncio.gather(*(lister.attempt(name, files(name)) for name in wanted))
    work, read = await asyncio.gather(lister.list_all(), reading)
    if memory is not None:
        memory += [file for found in read for file in found or ()]
    return work.evolve(unreachable=lister.unreachable)


def fetch(
    scope: Scope, within: float | None = None, memory: list[Memory] | None = None
) -> OpenWork:
    settings = load_settings()
    return run_with_github(
        settings, lambda github: gather(scope, settings, github, within=within, memory=memory)
    )


def briefing(scope: Scope, session: str | None) -> str:
    memory: list[Memory] = []
    work = for_an_agent(fetch(scope, PATIENCE, memory))
    return context_text(remember(scope, work, session), memory)


def remember(scope: Scope, work: OpenWork, session: str | None, *, seen: bool = True) -> OpenWork:
    """Save the listing, and mark what changed. Outside a session, each look counts as one."""
    with suppress(OSError), editing(scope.path) as state:
        save_times(state, work)
        if not seen:
            return compared(work, state.shown)
        if session is None or session != state.session:
            state.session, state.shown_before = session, state.shown
        unsure = (state.shown or []) if work.unreachable else []
        state.shown = list(dict.fromkeys([*(item.item for item in work.items), *unsure]))
        return compared(work, state.shown_before)
    return work


def save_times(state: State, work: OpenWork) -> None:
    state.tried_at = time.time()
    state.clock_offset = work.at.timestamp() - state.tried_at
    items = for_an_agent(work).items
    state.overdue_at = {i.item: i.overdue_at.timestamp() for i in items if i.overdue_at}
    # A person's claim that names no session was made by hand.
    unnamed = (None,) if work.of_an_agent else (None, "")
    state.held = {i.item: i.held_in or "" for i in items if i.held_in not in unnamed}
