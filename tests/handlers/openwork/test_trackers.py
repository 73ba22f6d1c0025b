"""What a tracker holds, and what it keeps back about a private source."""

import pytest

from contracts.core.base import InputError
from contracts.openwork.model import TRACKER_LABEL, Outside
from contracts.policy.model import Policy
from contracts.workflow.command_parser import read_commands
from handlers.openwork.trackers import WITHHELD, tracker_for, tracker_of, without_private_text
from tests.handlers.repo import MONDAY

URL = "https://github.com/acme/vault/issues/7"
SOURCE = Outside(
    system="github", id="I_7", name="acme/vault#7", title="Keys", url=URL, private=True
)
BODY = tracker_for(SOURCE, discreet=False)["body"]


@pytest.mark.parametrize("discreet", [True, False])
def test_it_always_leads_to_its_source_and_names_it_only_where_it_may(discreet):
    issue = tracker_for(SOURCE, discreet=discreet)
    assert tracker_of(issue["body"], issue["labels"]).id == SOURCE.id
    assert [word in str(issue) for word in ("vault", "Keys", f"`{URL}`")] == [not discreet] * 3


@pytest.mark.parametrize(
    ("body", "label", "is_one"),
    [
        (BODY, TRACKER_LABEL.upper(), True),
        (BODY, "bug", False),
        (None, TRACKER_LABEL, False),
        (BODY.replace(":tracker", ":report"), TRACKER_LABEL, False),
        (BODY.replace('"github"', '"jira"'), TRACKER_LABEL, False),
    ],
    ids=["label in capitals", "no label", "no body", "other marker", "unreadable marker"],
)
def test_a_tracker_has_both_the_label_and_the_marker(body, label, is_one):
    assert (tracker_of(body, [label]) is not None) == is_one


def withheld(command):
    [line] = read_commands(command)
    return without_private_text(line, "acme/app", Policy().zone, MONDAY)


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("/park 2d until the secret is out", "2030-01-09 10:00 UTC"),
        ("/park #3 for the secret", "acme/app#3"),
        ("/own rotate the secret", WITHHELD),
        ("/close the secret leaked", WITHHELD),
        ("/close done the secret is rotated", f"done {WITHHELD}"),
    ],
)
def test_only_the_wake_and_the_end_are_public(command, text):
    line = withheld(command)
    assert line.text == text and "secret" not in line.model_dump_json()


def test_a_public_tracker_cannot_name_another_repositorys_item():
    with pytest.raises(InputError, match="only for items in acme/app"):
        withheld("/park acme/vault#8")
