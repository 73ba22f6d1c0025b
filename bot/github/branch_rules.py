"""Whether a branch requires the check, and from whom."""

from dataclasses import dataclass

from bot.github.nodes import Node, nodes
from bot.github.problems import QueryProblem
from contracts.snapshot import CHECK_NAME


@dataclass(frozen=True)
class Gate:
    branch: str
    apps: frozenset[int | None]
    """The App that each ruleset wants the check from. None stands for any source."""
    classic: bool
    """Classic protection requires it. GitHub does not show the App from which."""


def gate_of(branch: Node) -> Gate:
    required = (
        check
        for rule in nodes(branch["rules"])
        for check in (rule["parameters"] or {}).get("requiredStatusChecks", ())
    )
    apps = frozenset(check["integrationId"] for check in required if check["context"] == CHECK_NAME)
    classic = (branch["refUpdateRule"] or {}).get("requiredStatusCheckContexts") or ()
    return Gate(branch["name"], apps, CHECK_NAME in classic)


def about_rules(problem: QueryProblem) -> bool:
    """A plan without branch rules may refuse to show them, which must not stop a sweep."""
    return problem.type == "FORBIDDEN" and not {"rules", "refUpdateRule"}.isdisjoint(problem.path)
