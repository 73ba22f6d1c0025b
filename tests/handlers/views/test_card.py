"""The card's first line says who must do what by when, or what keeps it from saying so."""

import pytest

from handlers.views.card import ENTRIES_SHOWN
from tests.handlers.steps import claimed


def first_line(item):
    return item.text.splitlines()[0]


@pytest.mark.parametrize(
    ("labels", "line"),
    [
        (["state:backlog"], "**Nobody is next.** Name someone with `/next WHO`."),
        (["next:ghost", "wake:3d"], "**`ghost` is next, but is not known here.** Name someone"),
        (["next:dev"], "**`dev` is next, but nothing will wake them.** Set a wake with"),
        (["next:dev", "wake:blockers"], "`/park WHEN`. Nothing open blocks this item."),
        (["next:dev", "wake:someday"], "`/park WHEN`. `someday` is not a wake."),
    ],
)
def test_it_promises_no_turn_that_cannot_come(repo, labels, line):
    first = first_line(repo.issue(*labels))
    assert line in first and "must act" not in first


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("/next qa Test it", "**`qa` must act by Tue 8 Jan 2030 10:00 UTC:** Test it."),
        ("/next qa Is it *done*?", r":** Is it \*done\*?"),
        ("/close done it works", "**Closed as done.** Nobody needs to act."),
    ],
)
def test_it_says_who_must_do_what(repo, command, line):
    assert first_line(repo.issue().comment("dev", command)).endswith(line)


def test_a_holder_is_told_when_the_lease_ends(crew):
    assert "`codex` must hand off or renew by Mon 7 Jan 2030 12:00 UTC" in first_line(claimed(crew))


def test_commands_and_times_follow_the_policy(repo):
    repo.set_policy("timezone: Europe/Berlin\ncommands: {prefix: wl}")
    text = repo.issue("next:qa", "wake:now").text
    assert "`/wl help`" in text and "Tue 8 Jan 2030 11:00 CET" in text


def test_the_history_shows_the_newest_entries_first(repo):
    item = repo.issue()
    for number in range(ENTRIES_SHOWN):
        item.comment("dev", f"/own step {number}")
    history = item.comment("dev", "/next ghost").text.partition("History")[2]
    lines = [line for line in history.splitlines() if line.startswith("- ")]
    assert len(lines) == ENTRIES_SHOWN
    assert lines[0].startswith("- Refused: ") and "step 1" in lines[-1]
