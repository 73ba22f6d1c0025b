"""Showing the list and giving dispositions. Each returns its exit code."""

import asyncio
import json
from collections.abc import Collection, Sequence

import typer

from bot.cli.arguments import read_repo
from bot.cli.comment_commands import command_line
from bot.cli.exits import FOUND_OR_REFUSED, NO_ANSWER, WRONG_USAGE
from bot.cli.personal import personal_cache
from bot.cli.posting.answers import EXIT_CODES, answer_fields
from bot.cli.posting.poster import Poster
from bot.cli.running import run_with_github
from bot.config.settings import Settings, load_settings
from bot.github import GitHub, GitHubError, Unavailable
from bot.openwork.arguments import split_items
from bot.openwork.dispose import Disposer, Order, Plan
from bot.openwork.linear import Linear, LinearSettings
from bot.openwork.repositories import Places
from bot.openwork.session import actor_in, fetch, remember, repos_in
from bot.openwork.state import Scope
from contracts.core.base import InputError
from contracts.core.text import as_code
from contracts.openwork.model import UNNAMED
from handlers.openwork.view import list_text

Result = dict[str, object]

WITHHELD = "Its tracker is public and the item is not, so your words were not posted."
_CODES = EXIT_CODES | {"not-posted": FOUND_OR_REFUSED}


def show_list(scope: Scope, *, as_json: bool, check: bool) -> int:
    work = remember(scope, fetch(scope), load_settings().session, seen=not check)
    pressing = tuple(item for item in work.items if item.pressing)
    if as_json:
        typer.echo(work.model_dump_json())
    elif not check:
        typer.echo(list_text(work))
    elif pressing or work.unreachable:  # Cron mails whatever is printed.
        typer.echo(list_text(work.evolve(items=pressing, gone=())))
    if check and pressing:
        return FOUND_OR_REFUSED
    if [each.source for each in work.unreachable] == [UNNAMED]:
        return WRONG_USAGE
    return NO_ANSWER if work.unreachable else 0


def read_batch(text: str, verbs: Collection[str]) -> list[list[str]]:
    """A line has one item, so that all that follows it is text, and needs no quotes."""
    lines = [line.split(maxsplit=2) for line in text.splitlines() if line.strip()]
    for words in lines:
        words[0] = words[0].lower().removeprefix("/")
        if words[0] not in verbs:
            raise InputError(f"Start each line with {', '.join(verbs)}, not {as_code(words[0])}.")
        words[2:] = [f" {rest}" for rest in words[2:]]
    if not lines:
        raise InputError("Give one disposition a line on stdin, such as `park acme/app#7 2d`.")
    return lines


def give_all(lines: Sequence[Sequence[str]], scope: Scope, as_json: bool, timeout: float) -> int:
    settings = load_settings()
    orders = _orders(lines, scope, settings)
    results = run_with_github(
        settings, lambda github: dispose(orders, scope, settings, github, timeout)
    )
    if as_json:
        typer.echo(json.dumps({"items": results}))
    else:
        typer.echo("\n".join(map(_line, results)))
    return max(_CODES[str(result["outcome"])] for result in results)


def _line(result: Result) -> str:
    tracker = f" (on {result['tracker']})" if result.get("tracker") else ""
    return f"{result['item']}: {result['outcome']}{tracker}. {result['reason']}"


def _orders(lines: Sequence[Sequence[str]], scope: Scope, settings: Settings) -> list[Order]:
    actor = actor_in(scope, settings)
    orders: dict[object, Order] = {}
    for verb, *words in lines:
        items, rest = split_items(verb, words, scope.repos)
        for item in items:
            if item in orders:
                raise InputError(f"{item} is named twice. Give it one disposition.")
            orders[item] = Order(item, command_line(verb, rest, {"as": actor}, settings))
    return list(orders.values())


async def dispose(
    orders: Sequence[Order], scope: Scope, settings: Settings, github: GitHub, timeout: float
) -> list[Result]:
    places = Places(personal_cache(settings, github), actor_in(scope, settings))
    repos = [*repos_in(scope, settings), *map(read_repo, settings.repos)]
    disposer = Disposer(places, Linear(settings.section(LinearSettings)), repos)
    planned = [await disposer.plan(order) for order in orders]
    plans = [plan for plan in planned if isinstance(plan, Plan)]
    if len(plans) < len(orders):
        return [_unposted(order, plan) for order, plan in zip(orders, planned, strict=True)]
    await disposer.open_trackers(plans, settings.list_lag)
    return await asyncio.gather(*(_give(places, plan, settings, timeout) for plan in plans))


def _unposted(order: Order, plan: Plan | str) -> Result:
    if isinstance(plan, str):
        return {
            "item": str(order.item),
            "outcome": "refused",
            "reason": f"{plan} Nothing was posted.",
        }
    return {"item": str(order.item), "outcome": "not-posted", "reason": "Another was refused."}


async def _give(places: Places, plan: Plan, settings: Settings, timeout: float) -> Result:
    assert plan.number is not None
    ref = plan.place.repo.ref(plan.number)
    poster = Poster(places.cache, plan.place.repo, ref, settings.list_lag)
    names: Result = {"item": str(plan.item), "tracker": str(ref) if plan.source else None}
    try:
        answer = await poster.give(plan.line, timeout)
    except (GitHubError, InputError) as error:
        outcome = "unanswered" if isinstance(error, Unavailable) else "refused"
        return names | {"outcome": outcome, "reason": str(error)}
    await poster.received(answer)
    result = answer_fields(answer) | names
    return result | {"reason": f"{result['reason']} {WITHHELD}"} if plan.withheld else result
