"""The card's first line says who must do what by when, or what keeps it from saying so."""

import pytest


@pytest.mark.parametrize(
    ("labels", "line"),
    [
        (["next:ghost", "wake:3d"], "**`ghost` is next, but is not known here.** Name someone"),
        (["next:dev"], "**`dev` is next, but nothing will wake them.** Set a wake with"),
        (["next:dev", "wake:blockers"], "`/park WHEN`. Nothing open blocks this item."),
        (["next:dev", "wake:someday"], "`/park WHEN`. `someday` is not a wake."),
    ],
)
async def test_it_promises_no_turn_that_cannot_come(world, labels, line):
    first = (await world.card(await world.dev.open_issue(labels=labels))).splitlines()[0]
    assert line in first and "must act" not in first
