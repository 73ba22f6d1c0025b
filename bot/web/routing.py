"""From a webhook's payload to hints. Pure."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bot.engine.state.hints import (
    BoardHint,
    BranchHint,
    HeadHint,
    Hint,
    InstallationHint,
    ItemHint,
    LabelsHint,
    MergeGroupHint,
    PushHint,
    RunHint,
)
from bot.web.payload import Payload, Repository
from contracts.core.base import InputError


class _Delivery(NamedTuple):
    payload: Payload
    installation: int
    app_id: int

    @property
    def action(self) -> str | None:
        return self.payload.get("action")

    @property
    def repository(self) -> Repository:
        return self.payload["repository"] or {}

    @property
    def place(self) -> tuple[int, int]:
        return self.installation, self.repository["id"]

    @property
    def default_branch(self) -> str:
        return self.repository["default_branch"]

    @property
    def sender(self) -> str | None:
        sender = self.payload.get("sender")
        return sender["login"].lower() if sender else None

    def about(self, number: int, expect: str | None = None, head: str | None = None) -> ItemHint:
        return ItemHint(*self.place, number, expect, self.sender, head)


def hints_for(event: str, payload: Payload, app_login: str, app_id: int) -> list[Hint]:
    """Nothing for an unknown event, one outside any installation, or the App's own echo."""
    route = ROUTES.get(event)
    installation, sender = payload.get("installation"), payload.get("sender")
    if not route or not installation or (sender and sender["login"] == app_login):
        return []
    try:
        return list(route(_Delivery(payload, installation["id"], app_id)))
    except KeyError as missing:
        raise InputError(f"This {event} payload lacks {missing}.") from None


def _issue(delivery: _Delivery) -> Iterator[Hint]:
    yield delivery.about(delivery.payload["issue"]["number"])


def _pull(delivery: _Delivery) -> Iterator[Hint]:
    pull, changes = delivery.payload["pull_request"], delivery.payload.get("changes") or {}
    moved = delivery.action in ("opened", "reopened", "synchronize") or "base" in changes
    head = pull.get("head") if moved else None
    yield delivery.about(pull["number"], head=head["sha"] if head else None)


def _comment(delivery: _Delivery) -> Iterator[Hint]:
    new = delivery.payload["comment"]["node_id"] if delivery.action == "created" else None
    yield delivery.about(delivery.payload["issue"]["number"], new)


def _review(delivery: _Delivery) -> Iterator[Hint]:
    new = delivery.payload["review"]["node_id"] if delivery.action == "submitted" else None
    yield delivery.about(delivery.payload["pull_request"]["number"], new)


def _dependency(delivery: _Delivery) -> Iterator[Hint]:
    """GitHub names the far end's repository, and leaves out an end that the App cannot read."""
    payload = delivery.payload
    for issue, far_repo in (
        (payload.get("blocked_issue"), payload.get("blocked_issue_repo")),
        (payload.get("blocking_issue"), payload.get("blocking_issue_repo")),
        (payload.get("parent_issue"), payload.get("parent_issue_repo")),
    ):
        if issue:
            repo_id = (far_repo or delivery.repository)["id"]
            yield ItemHint(delivery.installation, repo_id, issue["number"], sender=delivery.sender)


def _check(delivery: _Delivery) -> Iterator[Hint]:
    """By SHA, since the payload lists no pull request from a fork."""
    check = delivery.payload.get("check_run") or delivery.payload["check_suite"]
    ours = (app := check.get("app")) is not None and app["id"] == delivery.app_id
    # `sender` can be whoever pushed the commit, even when the App wrote the check.
    if ours and delivery.action in ("created", "completed"):
        return
    rerun = ours and delivery.action == "rerequested"
    yield HeadHint(*delivery.place, check["head_sha"], rerun)


def _status(delivery: _Delivery) -> Iterator[Hint]:
    yield HeadHint(*delivery.place, delivery.payload["sha"])


def _merge_group(delivery: _Delivery) -> Iterator[Hint]:
    if delivery.action == "checks_requested":
        group = delivery.payload["merge_group"]
        yield MergeGroupHint(*delivery.place, group["head_sha"], group["head_ref"])


def _push(delivery: _Delivery) -> Iterator[Hint]:
    ref = delivery.payload["ref"]
    if (branch := ref.removeprefix("refs/heads/")) == ref:
        return
    is_default = branch == delivery.default_branch
    yield PushHint(*delivery.place) if is_default else BranchHint(*delivery.place, branch)


def _run(delivery: _Delivery) -> Iterator[Hint]:
    run = delivery.payload["workflow_run"]
    installation, repo_id = delivery.place
    # A fork's branch can have the default branch's name.
    source = run.get("head_repository")
    origin = source and source["id"], run["head_branch"]
    if delivery.action == "completed" and origin == (repo_id, delivery.default_branch):
        yield RunHint(installation, repo_id, run["id"])
    if run.get("conclusion") == "action_required":  # It has no check run to tell of it.
        yield HeadHint(*delivery.place, run["head_sha"])


def _labels(delivery: _Delivery) -> Iterator[Hint]:
    yield LabelsHint(*delivery.place)


def _board(delivery: _Delivery) -> Iterator[Hint]:
    entry = delivery.payload["projects_v2_item"]
    if entry["content_type"] != "DraftIssue" and delivery.action != "reordered":
        yield BoardHint(delivery.installation, entry["content_node_id"])


def _installation(delivery: _Delivery) -> Iterator[Hint]:
    yield InstallationHint(delivery.installation)


ROUTES: dict[str, Callable[[_Delivery], Iterator[Hint]]] = {
    "check_run": _check,
    "check_suite": _check,
    "installation": _installation,
    "installation_repositories": _installation,
    "installation_target": _installation,
    "issue_comment": _comment,
    "issue_dependencies": _dependency,
    "issues": _issue,
    "label": _labels,
    "merge_group": _merge_group,
    "projects_v2_item": _board,
    "pull_request": _pull,
    "pull_request_review": _review,
    "push": _push,
    "repository": _installation,
    "status": _status,
    "sub_issues": _dependency,
    "workflow_run": _run,
}
