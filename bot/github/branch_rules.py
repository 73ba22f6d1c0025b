"""Which checks a branch requires, and from whom it wants ours."""

from bot.github.http.hidden import hidden_in
from bot.github.nodes import Node, nodes
from contracts.review.branch import Gate
from contracts.snapshot import CHECK_NAME


def gate_of(branch: Node) -> Gate:
    ours = (check for check in _by_rulesets(branch) if check["context"] == CHECK_NAME)
    apps = frozenset(check["integrationId"] for check in ours)
    return Gate(branch["name"], apps, CHECK_NAME in _classic(branch), bool(hidden_in(branch)))


def others_required(branch: Node | None) -> frozenset[str]:
    """The names of the checks that it requires besides ours, as far as its rules show."""
    if not branch:
        return frozenset()
    names = [*(check["context"] for check in _by_rulesets(branch)), *_classic(branch)]
    return frozenset(names) - {CHECK_NAME}


def _by_rulesets(branch: Node) -> list[Node]:
    return [
        check
        for rule in nodes(branch["rules"] or None)
        for check in (rule["parameters"] or {}).get("requiredStatusChecks", ())
    ]


def _classic(branch: Node) -> list[str]:
    return (branch["refUpdateRule"] or {}).get("requiredStatusCheckContexts") or []
