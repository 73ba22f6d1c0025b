"""An item's blockers, sub-issues and linked pull requests, and what of the item is hidden."""

from collections.abc import Iterator
from typing import Any

from bot.github.check_nodes import hides_checks
from bot.github.http.hidden import Hidden
from bot.github.nodes import Node, nodes, other_item
from contracts.claims.model import IS_PARENT, SUB_ISSUES
from contracts.workflow import facts

_BLOCKERS, _PULLS = "blockedBy", "closedByPullRequestsReferences"


def link_facts(item: Node) -> dict[facts.Fact[Any], Any]:
    sub_issues = _visible(item.get("subIssues"))
    of_parent: dict[facts.Fact[Any], Any] = {SUB_ISSUES: sub_issues, IS_PARENT: True}
    return (of_parent if sub_issues else {}) | {
        facts.BLOCKERS: _visible(item.get(_BLOCKERS)),
        facts.LINKED_PULLS: _visible(item.get(_PULLS)),
        facts.HIDDEN: tuple(_hidden_parts(item)),
    }


def _visible(links: Node | None) -> tuple[facts.OtherItem, ...]:
    return tuple(map(other_item, nodes(links))) if links else ()


def _hidden_parts(item: Node) -> Iterator[facts.Part]:
    if _has_gaps(item.get(_BLOCKERS)):
        yield "blockers"
    if _has_gaps(item.get(_PULLS)):
        yield "pr"
    if item["__typename"] != "PullRequest":
        return
    if hides_checks(item):
        yield "checks"
    requests = item["reviewRequests"]
    if _has_gaps(requests) or any(
        isinstance(request["requestedReviewer"], Hidden) for request in nodes(requests)
    ):
        yield "reviewers"


def _has_gaps(connection: Node | None) -> bool:
    return not all(connection["nodes"]) if connection else isinstance(connection, Hidden)
