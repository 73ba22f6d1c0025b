"""What a runner tells whoever watches it. With `--json` each event is one line."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Literal


@dataclass(frozen=True)
class Event:
    event: Literal["watching", "started", "ended", "paused", "removed", "warning"]
    reason: str = ""
    item: str | None = None
    title: str | None = None
    session: str | None = None
    pid: int | None = None
    outcome: str | None = None
    seconds: float | None = None
    worktree: str | None = None
    log: str | None = None
    at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="milliseconds"))

    def fields(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self).items() if value is not None}


Tell = Callable[[Event], None]
