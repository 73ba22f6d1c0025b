from tests.soak.run import Soak
from tests.world import World


async def test_a_short_soak_loses_nothing_and_doubles_nothing(tmp_path):
    async with World.set() as github:
        soak = Soak(github, tmp_path, seed=1, sweep_interval=1)
        await soak.run(actions=200)
    assert soak.problems == []
    assert soak.tally.kills == 2
    assert {401, 502} <= soak.tally.answers.keys()
