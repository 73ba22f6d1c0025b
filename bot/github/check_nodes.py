"""The checks on a pull request's head: the App's own, and how the others stand."""

from collections.abc import Iterator

from bot.github.branch_rules import others_required
from bot.github.check_states import held_workflows, read_check, result_of
from bot.github.http.hidden import Hidden
from bot.github.nodes import AppIdentity, Node, present
from contracts.snapshot import CHECK_NAME, CheckRun
from contracts.workflow.checks import summarise_checks
from contracts.workflow.facts import Ci


def own_check(item: Node, app: AppIdentity) -> CheckRun | None:
    runs = [check for check in present(_checks(item)) if _is_own(check, app)]
    if not runs:
        return None
    latest = max(runs, key=lambda run: run["databaseId"])
    conclusion = latest["conclusion"] and latest["conclusion"].lower()
    return CheckRun(latest["databaseId"], conclusion, latest["externalId"] or "")


def may_have_passed(item: Node, app: AppIdentity) -> bool:
    """Whether the App's check passed, or is hidden, which leaves a merge to its verdicts."""
    if check := own_check(item, app):
        return check.conclusion == "success"
    return hides_checks(item) or any(result_of(run) == "SUCCESS" for run in unattributed(item))


def ci_of(item: Node, app: AppIdentity) -> Ci:
    seen = present(_checks(item))
    others = _newest([it for it in seen if not (_is_own(it, app) or _may_be_own(it))])
    sure = [it for it in others if _has_passed(it) or not _may_be_superseded(it, others)]
    checks = [*map(read_check, sure), *held_workflows(item, seen)]
    in_doubt = hides_checks(item) or len(sure) < len(others)
    return summarise_checks(checks, others_required(item["baseRef"]), in_doubt)


def failed_checks(item: Node) -> list[Node]:
    """Those of others on the head that no later run has replaced."""
    others = [it for it in present(_checks(item)) if it.get("name") != CHECK_NAME]
    return [it for it in _newest(others) if read_check(it).state in ("failed", "cancelled")]


def hides_checks(item: Node) -> bool:
    return not all(_checks(item))


def unattributed(item: Node) -> list[Node]:
    """The runs that have our check's name, and whose App is hidden, as a private one is."""
    return [check for check in present(_checks(item)) if _may_be_own(check)]


def _checks(item: Node) -> Iterator[Node | None]:
    """The head's runs and statuses. Each thing that is hidden on the way to them gives a None."""
    for entry in item["commits"]["nodes"]:
        if not entry:
            yield None
        elif entry["commit"]["oid"] == item["headRefOid"]:
            rollup = entry["commit"]["statusCheckRollup"]
            if isinstance(rollup, Hidden):
                yield None
            elif rollup:
                yield from rollup["contexts"]["nodes"]


def _has_passed(check: Node) -> bool:
    return read_check(check).state == "passed"


def _is_own(check: Node, app: AppIdentity) -> bool:
    if check.get("name") != CHECK_NAME or not (by := check["checkSuite"]["app"]):
        return False
    return app.may_be_app({"__typename": "Bot", "login": by["slug"]})


def _may_be_own(check: Node) -> bool:
    return check.get("name") == CHECK_NAME and isinstance(check["checkSuite"]["app"], Hidden)


def _newest(checks: list[Node]) -> list[Node]:
    """GitHub keeps cancelled and failed runs beside their replacements. Statuses it replaces."""
    runs = sorted((it for it in checks if "checkSuite" in it), key=lambda run: run["databaseId"])
    newest = {(run["name"], _source(run["checkSuite"])): run for run in runs}
    return [*newest.values(), *(it for it in checks if "checkSuite" not in it)]


def _source(suite: Node) -> tuple[str, ...]:
    if run := suite["workflowRun"]:
        return run["workflow"]["id"], run["event"]
    return (suite["app"]["slug"] if suite["app"] and not _hides_workflow(suite) else suite["id"],)


def _hides_workflow(suite: Node) -> bool:
    return isinstance(suite["workflowRun"], Hidden)


def _may_be_superseded(check: Node, others: list[Node]) -> bool:
    """With the workflow hidden, a later namesake may be a rerun, or another workflow's job."""
    if "checkSuite" not in check or not _hides_workflow(check["checkSuite"]):
        return False
    namesakes = (run for run in others if run.get("name") == check["name"])
    return any(run["databaseId"] > check["databaseId"] for run in namesakes)
