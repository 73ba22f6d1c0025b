"""What is known of whether an open pull request merges cleanly, and when to ask again."""

from dataclasses import dataclass
from datetime import timedelta

from contracts.workflow.facts import Pull

PAUSES = tuple(timedelta(seconds=each) for each in (2, 3, 15, 90, 600))
"""Before each further question, while GitHub has no answer. Then it is left to full sweeps."""


@dataclass(slots=True)
class Merging:
    pull: Pull | None = None
    """As it was last read. None for an issue, and once it is closed."""
    conflicts: bool = False
    """As its card has it."""
    unanswered: int | None = None
    """Questions since it last moved. None once there is an answer."""

    @property
    def in_doubt(self) -> bool:
        return self.unanswered is not None

    @property
    def pause(self) -> timedelta | None:
        asked = self.unanswered
        return PAUSES[asked] if asked is not None and asked < len(PAUSES) else None

    def doubt(self) -> None:
        self.unanswered = 0

    def read(self, pull: Pull | None, conflicts: bool) -> None:
        before, self.pull, self.conflicts = self.pull, pull, conflicts
        if pull is None or pull.mergeable != "unknown":
            self.unanswered = None
        elif not (
            self.in_doubt and before and (before.head, before.base) == (pull.head, pull.base)
        ):
            self.doubt()

    def take_answer(self, mergeable: str) -> bool:
        """Says whether the answer is news to the card."""
        if mergeable == "unknown":
            self.unanswered = (self.unanswered or 0) + 1
            return False
        self.unanswered = None
        return (mergeable == "conflicting") != self.conflicts
