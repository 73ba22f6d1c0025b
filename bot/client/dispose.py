"""Giving dispositions. All are tried on the App's rules first, and none is posted if one fails."""

import asyncio
from collections.abc import Sequence

from bot.client.answers import answer_fields
from bot.client.client import Client
from bot.client.linear import Linear, LinearSettings
from bot.client.planner import Disposition, Plan, Planner
from bot.client.poster import Poster
from bot.config.settings import Settings
from bot.github import GitHubError, Unavailable
from contracts.core.base import InputError

Result = dict[str, object]

WITHHELD = "Its tracker is public and the item is not, so your words were not posted."


async def dispose(
    client: Client,
    dispositions: Sequence[Disposition],
    repos: Sequence[str],
    settings: Settings,
    timeout: float,
) -> list[Result]:
    """The policies of `repos` may name the home for trackers."""
    planner = Planner(client, Linear(settings.section(LinearSettings)), repos)
    planned = [await planner.plan(disposition) for disposition in dispositions]
    plans = [plan for plan in planned if isinstance(plan, Plan)]
    if len(plans) < len(dispositions):
        return [
            _unposted(disposition, plan)
            for disposition, plan in zip(dispositions, planned, strict=True)
        ]
    await planner.open_trackers(plans, settings.list_lag)
    return await asyncio.gather(*(_give(client, plan, settings, timeout) for plan in plans))


def _unposted(disposition: Disposition, plan: Plan | str) -> Result:
    item = str(disposition.item)
    if isinstance(plan, str):
        return {"item": item, "outcome": "refused", "reason": f"{plan} Nothing was posted."}
    return {"item": item, "outcome": "not-posted", "reason": "Another was refused."}


async def _give(client: Client, plan: Plan, settings: Settings, timeout: float) -> Result:
    assert plan.number is not None
    ref = plan.access.repo.ref(plan.number)
    poster = Poster(client.cache, plan.access.repo, ref, settings.list_lag)
    names: Result = {"item": str(plan.item), "tracker": str(ref) if plan.source else None}
    try:
        answer = await poster.give(plan.line, timeout)
    except (GitHubError, InputError) as error:
        outcome = "unanswered" if isinstance(error, Unavailable) else "refused"
        return names | {"outcome": outcome, "reason": str(error)}
    await poster.received(answer)
    result = answer_fields(answer) | names
    return result | {"reason": f"{result['reason']} {WITHHELD}"} if plan.withheld else result
