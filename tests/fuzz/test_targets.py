"""The targets on their seeds, so that they keep up with the parsers. It needs no atheris."""

import pytest

from tests.fuzz.seeds import SEEDS
from tests.fuzz.targets import TARGETS, check


@pytest.mark.parametrize("name", TARGETS)
def test_each_seed_is_accepted_and_has_the_properties(name):
    assert SEEDS[name]
    assert [seed for seed in SEEDS[name] if not check(name, seed)] == []
