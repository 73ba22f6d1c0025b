"""Which installations hear of an event, and the envelope that they get it in."""

from collections.abc import Callable

from bot.sandbox import shapes
from bot.sandbox.access import Caller
from bot.sandbox.errors import Json
from bot.sandbox.model import Account, App, Installation, Issue, Item, PullRequest, Repository
from bot.sandbox.webhooks import Delivery

PERMISSION_TO_HEAR = {
    "check_run": "checks",
    "check_suite": "checks",
    "issue_comment": "issues",
    "issue_dependencies": "issues",
    "issues": "issues",
    "label": "metadata",
    "member": "members",
    "merge_group": "merge_queues",
    "projects_v2_item": "organization_projects",
    "pull_request": "pull_requests",
    "pull_request_review": "pull_requests",
    "pull_request_review_comment": "pull_requests",
    "push": "contents",
    "repository": "metadata",
    "status": "statuses",
    "sub_issues": "issues",
    "workflow_run": "actions",
}


def emit(
    caller: Caller,
    name: str,
    source: Repository | Account,
    details: Callable[[], Json],
    only: App | None = None,
) -> None:
    """Send `event.action`. `details` is called only if somebody listens."""
    event, _, action = name.partition(".")
    for installation in caller.world.installations:
        if only in (None, installation.app) and _hears(installation, event, source):
            envelope = _envelope(caller, installation, source)
            payload = ({"action": action} if action else {}) | details() | envelope
            caller.world.webhooks.post(Delivery(installation.app, event, payload))


def emit_item(caller: Caller, item: Item, action: str, **details: object) -> None:
    if isinstance(item, PullRequest):
        pull, numbered = item, {"number": item.number, **details}
        name = f"pull_request.{action}"
        emit(caller, name, pull.repo, lambda: {"pull_request": shapes.pull(pull), **numbered})
    elif isinstance(item, Issue):
        name = f"issues.{action}"
        emit(caller, name, item.repo, lambda: {"issue": shapes.issue(item), **details})


def emit_installation(
    caller: Caller, name: str, installation: Installation, **details: object
) -> None:
    """An App hears of its own installations without subscribing."""
    event, _, action = name.partition(".")
    about = {"installation": shapes.installation(installation), **details}
    payload = {"action": action, **about, "sender": shapes.user(caller.account)}
    if installation.app.webhook_url:
        caller.world.webhooks.post(Delivery(installation.app, event, payload))


def _hears(installation: Installation, event: str, source: Repository | Account) -> bool:
    granted = installation.permissions.get(PERMISSION_TO_HEAR[event])
    comes_with_permission = event.startswith("check_") and granted == "write"
    return (
        bool(installation.app.webhook_url and granted and not installation.suspended_at)
        and (event in installation.app.events or comes_with_permission)
        and (source is installation.account or source in installation.repos)
    )


def _envelope(caller: Caller, installation: Installation, source: Repository | Account) -> Json:
    envelope = {
        "sender": shapes.user(caller.account),
        "installation": {"id": installation.id, "node_id": installation.node_id},
    }
    if isinstance(source, Repository):
        envelope["repository"] = shapes.repository(source)
    if installation.account.kind == "Organization":
        envelope["organization"] = shapes.organization(installation.account)
    return envelope
