"""Playing the incidents to make their cases."""

import asyncio
from pathlib import Path

from tests.incidents.scenarios import INCIDENTS, POLICY, SETTINGS
from tests.replaying import export
from tests.world import World

FOLDER = Path(__file__).parent


async def played(scenario):
    """The export of all that the scenario leaves behind."""
    async with World.set(SETTINGS) as world:
        await world.start()
        await world.set_policy(POLICY)
        await scenario(world)
        return await export(world)


def remake_incidents():
    for incident in INCIDENTS:
        (FOLDER / f"{incident.name}.jsonl").write_text(asyncio.run(played(incident.play)), "utf-8")
