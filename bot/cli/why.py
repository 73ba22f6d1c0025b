"""`wakeline why`."""

from datetime import tzinfo

import typer

from bot.cli.arguments import ItemArgument, JsonOption
from bot.client.connection import run_as_person
from bot.client.names import read_item
from bot.config.env_files import load_settings
from bot.ledger.tracing import trace
from bot.reading.cache import Cache
from bot.terminal.why_page import why_page
from contracts.why.model import Explanation


def why(item: ItemArgument, as_json: JsonOption = False) -> None:
    """Say what happened to an item, what was expected next and of whom, what evidence there is, and
    where it stopped, following what it waits for. A personal token is enough."""
    ref, settings = read_item(item), load_settings()

    async def ask(cache: Cache) -> tuple[Explanation, tzinfo]:
        repo = await cache.add_repo(ref.repo)
        return await trace(cache, repo, ref.number), repo.policy.zone

    told, zone = run_as_person(settings, ask)
    page = "\n".join(why_page(told, zone))
    typer.echo(told.model_dump_json(ensure_ascii=True) if as_json else page)
