"""Whether a branch requires the check, and from whom."""

from dataclasses import dataclass

from bot.github.http.hidden import hidden_in
from bot.github.nodes import Node, nodes
from contracts.snapshot import CHECK_NAME


@dataclass(frozen=True)
class Gate:
    branch: str
    apps: frozenset[int | None]
    """The App that each ruleset wants the check from. None stands for any source."""
    classic: bool
    """Classic protection requires it. GitHub does not show the App from which."""
    hidden: bool = False
    """GitHub does not show all the rules, so others may require it."""


def gate_of(branch: Node) -> Gate:
    required = (
        check
        for rule in nodes(branch["rules"] or None)
        for check in (rule["parameters"] or {}).get("requiredStatusChecks", ())
    )
    apps = frozenset(check["integrationId"] for check in required if check["context"] == CHECK_NAME)
    classic = (branch["refUpdateRule"] or {}).get("requiredStatusCheckContexts") or ()
    return Gate(branch["name"], apps, CHECK_NAME in classic, bool(hidden_in(branch)))
