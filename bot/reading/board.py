"""What is known of one repository's board. All of it can be read again."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from bot.github import Forbidden, Gateway, GitHubError, Invalid
from bot.github.board import MOST_ENTRIES, BoardProblem, flaw_in, read_board
from contracts.board.model import BoardEntry, Layout, board_name
from contracts.policy.sections import Board
from contracts.snapshot import Snapshot

REST_AFTER_REFUSAL = timedelta(minutes=10)
NEEDS_WRITE = "Run `wakeline doctor`. The App needs write access to Projects."

log = logging.getLogger(__name__)


@dataclass
class BoardLink:
    board: Board | None = None
    layout: Layout | None = None
    unreachable: BoardProblem | None = None
    read_only: bool = False
    """Known from the installation, so that a restart need not fail a write to learn it again."""
    refusal: BoardProblem | None = None
    """It stands until a write succeeds."""
    resting_until: datetime | None = None
    numbers: dict[str, int] = field(default_factory=dict)
    """Of items, by node id."""
    entries: dict[int, BoardEntry] = field(default_factory=dict)
    """By item number, those that were checked longest ago first."""

    @property
    def in_use(self) -> bool:
        return self.board is not None and self.unreachable is None

    @property
    def problem(self) -> BoardProblem | None:
        if not (self.board and self.layout):
            return self.unreachable
        if self.read_only:
            return BoardProblem(self.board, "is read-only to the App.", NEEDS_WRITE)
        return self.refusal or flaw_in(self.board, self.layout)

    def writable(self, now: datetime) -> Layout | None:
        resting = self.resting_until and now < self.resting_until
        return None if resting or self.read_only else self.layout

    @property
    def name(self) -> str:
        return board_name(self.board.org, self.board.number) if self.board else ""

    def note(self, snapshot: Snapshot, writable: bool) -> None:
        if self.board is None:
            return
        number = self.numbers[snapshot.id] = snapshot.subject.ref.number
        if writable and (entry := snapshot.boards.get(self.name)):
            self.entries[number] = entry
        else:
            self.entries.pop(number, None)

    def keep_only(self, numbers: set[int]) -> None:
        self.numbers = {id: number for id, number in self.numbers.items() if number in numbers}
        self.entries = {number: it for number, it in self.entries.items() if number in numbers}

    async def refresh(self, gateway: Gateway) -> None:
        """One request. A move does not touch its item, so the entries are checked in turns."""
        if self.board is None:
            return
        due = dict(list(self.entries.items())[:MOST_ENTRIES])
        try:
            layout, found = await read_board(gateway, self.board, [it.id for it in due.values()])
        except BoardProblem as problem:
            self.layout, self.unreachable, self.entries = None, problem, {}
            return
        if layout != self.layout:
            self.refusal = self.resting_until = None
        self.layout, self.unreachable = layout, None
        for number, entry in due.items():
            if self.entries.get(number) is entry:  # Or else a pass has seen it since.
                del self.entries[number]
                self.entries |= {number: found[entry.id]} if entry.id in found else {}

    def judge(self, results: Iterable[object], now: datetime) -> bool:
        """Whether these writes all succeeded. A later sweep makes up for those that did not."""
        error = next((result for result in results if isinstance(result, GitHubError)), None)
        if error is None:
            self.refusal = None
        elif self.board and isinstance(error, Forbidden | Invalid):
            self.refusal = self.refusal or BoardProblem(
                self.board, f"refused a write. {error}", NEEDS_WRITE
            )
            self.resting_until = now + REST_AFTER_REFUSAL
        else:
            log.info("board write put off", extra={"reason": str(error)})
        return error is None
