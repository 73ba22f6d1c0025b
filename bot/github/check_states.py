"""How one check stands, from GitHub's many words for it."""

from bot.github.nodes import Node, nodes
from contracts.workflow.facts import Check, CheckState

_STATES: dict[str | None, CheckState] = {
    **dict.fromkeys(("SUCCESS", "NEUTRAL", "SKIPPED"), "passed"),
    **dict.fromkeys((None, "PENDING", "EXPECTED"), "running"),
    **dict.fromkeys(("CANCELLED", "STALE"), "cancelled"),
}
_ACTIONS = "github-actions"
_HELD = "ACTION_REQUIRED"


def result_of(check: Node) -> str | None:
    return check.get("conclusion") or check.get("state")


def read_check(check: Node) -> Check:
    return Check(
        name=check.get("name") or check["context"],
        state="held" if _is_held(check) else _STATES.get(result_of(check), "failed"),
        at=check.get("completedAt") or check.get("startedAt") or check.get("createdAt"),
    )


def held_workflows(item: Node, checks: list[Node]) -> list[Check]:
    """Those whose newest run on the head awaits permission, and so has no jobs yet."""
    commits = (entry["commit"] for entry in nodes(item["commits"]))
    heads = (commit for commit in commits if commit["oid"] == item["headRefOid"])
    suites = (suite for head in heads for suite in nodes(head["checkSuites"] or None))
    newest = {_workflow(suite): suite for suite in suites}
    started = {check["checkSuite"]["id"] for check in checks if "checkSuite" in check}
    return [
        Check(name=_name(suite), state="held", at=suite["createdAt"])
        for suite in newest.values()
        if suite["conclusion"] == _HELD and suite["workflowRun"] is not None
        if suite["id"] not in started
    ]


def _is_held(check: Node) -> bool:
    """Any other App that asks for action, such as a missing sign-off, asks the author."""
    return result_of(check) == _HELD and (check["checkSuite"]["app"] or {}).get("slug") == _ACTIONS


def _workflow(suite: Node) -> tuple[str, ...]:
    run = suite["workflowRun"]
    return (run["workflow"]["id"], run["event"]) if run else (suite["id"],)


def _name(suite: Node) -> str:
    return run["workflow"]["name"] if (run := suite["workflowRun"]) else "a workflow"
