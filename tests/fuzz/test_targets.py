"""The targets on their seeds, so that they keep up with the parsers. It needs no atheris."""

from pathlib import Path

import pytest

from tests.fuzz.seeds import SEEDS
from tests.fuzz.targets import TARGETS, check


@pytest.mark.parametrize("name", TARGETS)
def test_each_seed_is_accepted_and_has_the_properties(name):
    assert SEEDS[name]
    assert [seed for seed in SEEDS[name] if not check(name, seed)] == []


def test_a_damaged_fact_does_not_crash_a_replay_under_another_policy():
    found = Path(__file__).with_name("damaged-fact.txt").read_bytes()
    assert check("exports", found.decode(errors="ignore"))
