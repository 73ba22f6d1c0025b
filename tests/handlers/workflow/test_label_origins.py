from datetime import timedelta

import pytest

from contracts.policy.sections import Prefixes
from handlers.workflow.label_origins import Listed, foreign_labels
from tests.handlers.repo import MONDAY

BEFORE, AFTER = MONDAY - timedelta(days=90), MONDAY + timedelta(days=1)
THE_APPS_FIRST = Listed("wake:now", "It is the next owner's turn", "fbca04", MONDAY)


@pytest.mark.parametrize(
    ("name", "description", "made", "foreign"),
    [
        ("stalled", "", BEFORE, True),
        ("Stalled", "No activity for 30 days", BEFORE, True),
        ("stalled", "No activity for 30 days", AFTER, True),
        ("type: request", "", BEFORE, True),
        ("type:request", "New feature or request", BEFORE, True),
        ("type:report", "A bug report", BEFORE, True),
        ("state:ready", "Ready to merge", BEFORE, True),
        ("State: Pending", "Needs information from the reporter", BEFORE, True),
        ("next: release", "", BEFORE, True),
        ("stalled", "Listed in the stall report", BEFORE, False),
        ("stalled", "Managed by Wakeline", BEFORE, False),
        ("type:request", "", BEFORE, False),
        ("type:request", "A question for a person", BEFORE, False),
        ("Type: Request", "", AFTER, False),
        ("type:task", "A unit of work", BEFORE, False),
        ("type:decision", "", BEFORE, False),
        ("state:ready", "Agents may take it", BEFORE, False),
        ("State: In Progress", "Someone is working on it", BEFORE, False),
        ("next:qa", "", BEFORE, False),
        ("bug", "Something is not working", BEFORE, False),
    ],
)
def test_whose_a_label_is(name, description, made, foreign):
    listed = [THE_APPS_FIRST, Listed(name, description, "ededed", made)]
    assert foreign_labels(listed, Prefixes()) == ({name.lower()} if foreign else set())


def test_a_reworded_label_of_the_apps_stays_ours():
    listed = [THE_APPS_FIRST, Listed("stalled", "Stuck", "d93f0b", AFTER)]
    assert not foreign_labels(listed, Prefixes())


def test_a_request_label_made_with_the_bug_label_is_for_feature_requests():
    listed = [Listed(name, created_at=BEFORE) for name in ("type:bug", "type:request")]
    assert foreign_labels(listed, Prefixes()) == {"type:request"}


def test_a_name_that_the_policy_chose_is_ours():
    assert not foreign_labels([Listed("stuck", "Needs a push")], Prefixes(stalled="stuck"))
