"""`wakeline stats`."""

import typer
from rich.console import Console

from bot.cli.arguments import JsonOption, OptionalRepoArgument, SinceOption
from bot.cli.progress import reading_progress
from bot.cli.warnings import policy_with_warning
from bot.client.connection import run_as_person
from bot.client.names import read_repo
from bot.config.env_files import load_settings
from bot.history.stats_view import stats_view
from bot.ledger.reader import ledgers_for
from bot.reading.cache import Cache
from bot.reading.repository import Repository
from contracts.history.stats import Period, Stats
from contracts.ledger.model import Ledger
from contracts.policy.model import Policy
from contracts.times.since import parse_since
from handlers.history.stats import stats as measure


def stats(
    repo: OptionalRepoArgument = None, since: SinceOption = "30d", as_json: JsonOption = False
) -> None:
    """Measure ownership, stalls, waits and evidence from the ledgers, beside the period before.
    It needs only a personal token, and writes nothing."""
    name, settings = read_repo(repo), load_settings()

    async def read(cache: Cache) -> tuple[Stats, Policy]:
        found = await cache.add_repo(name)
        await cache.refresh(found)
        policy, now = policy_with_warning(found), cache.gateway.now()
        period = Period(parse_since(since, now, policy.zone), now)
        return measure(found.name, await _ledgers(cache, found, period), policy, period), policy

    result, policy = run_as_person(settings, read)
    if as_json:
        typer.echo(result.model_dump_json())
    else:
        Console(highlight=False).print(stats_view(result, policy.zone))


async def _ledgers(cache: Cache, repo: Repository, period: Period) -> list[Ledger]:
    with reading_progress() as progress:
        return await ledgers_for(cache, repo, period, progress)
