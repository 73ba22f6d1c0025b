"""What GitHub hides of an item, what follows from that, and what would show it."""

from collections.abc import Iterator

from contracts.policy.model import Policy
from contracts.record import Record
from contracts.snapshot import Snapshot
from contracts.workflow.facts import HIDDEN, Part

_INSTALL = "Installing the App on its repository would show it."
EXPLANATIONS: dict[Part, tuple[str, str]] = {
    "blockers": ("A blocker is hidden, and counts as open.", _INSTALL),
    "pr": ("A linked pull request is hidden, and counts as open.", _INSTALL),
    "checks": (
        "Checks are hidden, and do not count as passed.",
        "`checks: read`, `statuses: read` and `contents: read` would show them. "
        "A fine-grained token cannot read check runs.",
    ),
    "reviewers": (
        "A requested team is hidden, so its turn falls to `review.reviewers`.",
        "`members: read` would show it.",
    ),
}


def details(record: Record, snapshot: Snapshot, _: Policy) -> Iterator[str]:
    if not record.terminal:
        yield from (" ".join(EXPLANATIONS[part]) for part in snapshot.facts.get(HIDDEN.name, ()))
