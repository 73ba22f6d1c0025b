"""What the rules of a branch say about the check."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Gate:
    branch: str
    apps: frozenset[int | None]
    """The App that each ruleset wants the check from. None stands for any source."""
    classic: bool
    """Classic protection requires it. GitHub does not show the App from which."""
    hidden: bool = False
    """GitHub does not show all the rules, so others may require it."""
