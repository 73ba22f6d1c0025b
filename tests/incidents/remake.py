"""After a deliberate change of rules: `python -m tests.incidents.remake`."""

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


if __name__ == "__main__":
    for incident in INCIDENTS:
        (FOLDER / f"{incident.name}.jsonl").write_text(asyncio.run(played(incident.play)), "utf-8")
