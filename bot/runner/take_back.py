"""At its start, a runner takes back the items that its agent gave up for want of setup."""

from bot.client.agenda import Agenda
from bot.client.poster import TIMEOUT, Poster
from bot.runner.options import Setup
from contracts.core.refs import ItemRef
from contracts.workflow.commands import CommandLine
from handlers.runs.state import left_for_setup


async def take_back(setup: Setup, agenda: Agenda) -> list[ItemRef]:
    """So whoever fixes the setup need only restart the runner. Returns the items."""
    repo, taken = setup.options.repo, []
    actor = agenda.actor[repo].actor
    for item in agenda.index.in_repo(repo):
        if not item.closed_at and (owner := left_for_setup(item.record, actor.name)):
            line = CommandLine(name="next", text=owner, options={"as": actor.name})
            poster = await Poster.on(agenda.client.cache, item.ref, setup.settings.list_lag)
            await poster.give(line, TIMEOUT, again=True)
            taken.append(item.ref)
    return taken
