import pytest

from bot.config.manifest import load_manifest
from bot.engine.state import hints
from bot.engine.state.hints import HeadHint, ItemHint
from bot.web.routing import ROUTES, hints_for
from tests.bot.web.deliveries import APP_ID, LOGIN, payload

ISSUE = {"number": 5}
OURS = {"head_sha": "abc", "app": {"id": APP_ID}, "pull_requests": []}
THEIRS = OURS | {"app": {"id": 99}}
GROUP = {"head_sha": "abc", "head_ref": "refs/heads/queue"}
RUN = {"id": 8, "head_branch": "main", "head_repository": {"id": 2}}
ENTRY = {"content_type": "Issue", "content_node_id": "I_5"}


def route(event, **fields):
    return hints_for(event, payload(**fields), LOGIN, APP_ID)


def test_every_subscribed_event_is_routed():
    assert set(load_manifest()["default_events"]) <= set(ROUTES)


def test_the_app_never_asks_for_the_permission_that_merges():
    assert load_manifest()["default_permissions"]["contents"] == "read"


def test_only_a_new_comment_or_review_is_waited_for():
    comment = {"issue": ISSUE, "comment": {"node_id": "IC_1"}}
    review = {"pull_request": ISSUE, "review": {"node_id": "PRR_1"}}
    assert route("issue_comment", action="created", **comment) == [ItemHint(1, 2, 5, "IC_1")]
    assert route("issue_comment", action="deleted", **comment) == [ItemHint(1, 2, 5)]
    assert route("pull_request_review", action="submitted", **review)[0].expect == "PRR_1"
    assert route("pull_request_review", action="dismissed", **review) == [ItemHint(1, 2, 5)]


def test_the_apps_own_echo_gives_nothing_but_a_person_of_its_name_does():
    assert route("issues", issue=ISSUE, sender=LOGIN) == []
    assert route("issues", issue=ISSUE, sender="wakeline") == [ItemHint(1, 2, 5)]


def test_both_ends_of_a_dependency_are_looked_at_each_in_its_repository():
    ends = {"blocked_issue": ISSUE, "blocking_issue": {"number": 6}}
    found = route("issue_dependencies", blocking_issue_repo={"id": 3}, **ends)
    assert found == [ItemHint(1, 2, 5), ItemHint(1, 3, 6)]


@pytest.mark.parametrize("event", ["check_run", "check_suite"])
@pytest.mark.parametrize(
    ("action", "check", "expected"),
    [
        ("completed", THEIRS, [HeadHint(1, 2, "abc")]),
        ("completed", OURS, []),
        ("created", OURS, []),
        ("rerequested", OURS, [HeadHint(1, 2, "abc", rerun=True)]),
        ("rerequested", THEIRS, [HeadHint(1, 2, "abc")]),
    ],
)
def test_checks_are_found_by_sha(event, action, check, expected):
    assert route(event, action=action, **{event: check}) == expected


def test_a_status_is_found_by_sha():
    assert route("status", sha="abc") == [HeadHint(1, 2, "abc")]


def test_a_merge_group_is_checked_until_it_is_destroyed():
    expected = hints.MergeGroupHint(1, 2, "abc", "refs/heads/queue")
    assert route("merge_group", action="checks_requested", merge_group=GROUP) == [expected]
    assert route("merge_group", action="destroyed", merge_group=GROUP) == []


def test_a_push_to_a_branch_counts_and_a_tag_does_not():
    assert route("push", ref="refs/heads/main") == [hints.PushHint(1, 2)]
    assert route("push", ref="refs/heads/topic") == [hints.BranchHint(1, 2, "topic")]
    assert route("push", ref="refs/tags/main") == []


def test_only_a_finished_run_on_our_own_default_branch_counts():
    assert route("workflow_run", action="completed", workflow_run=RUN) == [hints.RunHint(1, 2, 8)]
    assert route("workflow_run", action="requested", workflow_run=RUN) == []
    for elsewhere in ({"head_branch": "topic"}, {"head_repository": {"id": 3}}):
        assert route("workflow_run", action="completed", workflow_run=RUN | elsewhere) == []


def test_a_board_move_needs_no_repository_and_a_draft_is_no_item():
    def moved(entry):
        return route("projects_v2_item", action="edited", projects_v2_item=entry, repository=None)

    assert moved(ENTRY) == [hints.BoardHint(1, "I_5")]
    assert moved(ENTRY | {"content_type": "DraftIssue"}) == []


def test_labels_and_installations_are_reread():
    assert route("label") == [hints.LabelsHint(1, 2)]
    for event in ("installation", "installation_repositories", "repository"):
        assert route(event) == [hints.InstallationHint(1)]
