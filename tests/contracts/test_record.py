"""A mistake in a rule must not reach a card."""

import pytest

from contracts.record import Record
from contracts.workflow.labels import State


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"ownr": "lead"}, "no field `ownr`"), ({"state": "redy"}, "Input should be")],
)
def test_a_wrong_change_is_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        Record().evolve(**change)


def test_a_change_is_typed_and_leaves_the_original():
    before = Record()
    assert before.evolve(state="ready").state is State.READY
    assert before.state is State.BACKLOG
