"""Replaying files, and what came of it."""

import gc
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from pydantic import BaseModel, JsonValue

from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.ledger.card import Entry
from contracts.ledger.export import Case
from contracts.ledger.export_parser import BadExport, read_cases
from contracts.policy.model import Policy
from handlers.history.replay import Divergence, replay, replayable
from handlers.history.what_if import Step, what_if

STDIN = Path("-")


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Entries make no cycles, so searching a long ledger for them only takes time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class Failure(BaseModel):
    """A divergence, or with no `item` a damaged file."""

    file: str
    line: int
    problem: str
    item: ItemRef | None = None
    entry: Entry | None = None
    mismatches: list[dict[str, JsonValue]] = []


class Remark(BaseModel):
    file: str
    item: ItemRef
    text: str


class Change(BaseModel):
    file: str
    item: ItemRef
    was: Step | None
    would_be: Step | None


class Replays(BaseModel):
    items: int = 0
    entries: int = 0
    failure: Failure | None = None
    other_rules: list[Failure] = []
    """Entries of another release that today's rules would take otherwise. They fail nothing."""
    notes: list[Remark] = []
    changes: list[Change] = []
    undetermined: list[Remark] = []

    @property
    def passed(self) -> bool:
        return not (self.failure or self.changes or self.undetermined)

    @_collector_paused()
    def run(self, name: str, file: TextIO, policy: Policy | None = None) -> None:
        """Stops at the first failure."""
        try:
            with suppress(Divergence):
                for case in read_cases(file):
                    self._replay(name, case)
                    if policy and not case.item.former:
                        self._compare(name, case, policy)
        except BadExport as bad:
            self.failure = Failure(file=name, line=bad.line, problem=bad.problem)

    def _replay(self, name: str, case: Case) -> None:
        ref = case.item.subject.ref
        try:
            entries, otherwise = replay(case)
        except Divergence as divergence:
            self.failure = _failure(name, case, divergence)
            raise
        self.entries += entries
        self.other_rules += (_failure(name, case, divergence) for divergence in otherwise)
        self.items += not case.item.former
        _, obstacle = replayable(case)
        notes = [*case.item.doubts, *([f"{obstacle} The replay stops there."] if obstacle else [])]
        self.notes += (Remark(file=name, item=ref, text=note) for note in notes)

    def _compare(self, name: str, case: Case, policy: Policy) -> None:
        ref, (differences, undetermined) = case.item.subject.ref, what_if(case, policy)
        self.changes += (Change(file=name, item=ref, **each._asdict()) for each in differences)
        if undetermined:
            text = f"From {undetermined.since:%Y-%m-%d %H:%M %Z}. {undetermined.why}"
            self.undetermined.append(Remark(file=name, item=ref, text=text))


def _failure(name: str, case: Case, divergence: Divergence) -> Failure:
    return Failure(
        file=name,
        line=case.lines[divergence.entry.seq if divergence.entry else 0],
        problem=divergence.problem,
        item=case.item.subject.ref,
        entry=divergence.entry,
        mismatches=[mismatch._asdict() for mismatch in divergence.mismatches],
    )


def replay_paths(paths: Iterable[Path], policy: Policy | None = None) -> Replays:
    replays = Replays()
    for path in [file for given in paths for file in _files(given)]:
        try:
            source = sys.stdin.fileno() if path == STDIN else path
            with open(source, encoding="utf-8", errors="replace") as file:  # noqa: PTH123
                replays.run(str(path), file, policy)
        except OSError as error:
            raise InputError(f"Cannot read {path} ({error.strerror}).") from None
        if replays.failure:
            break
    return replays


def _files(path: Path) -> list[Path]:
    """An empty folder is refused, since a gate with no cases would always pass."""
    files = sorted(path.rglob("*.[jJ][sS][oO][nN][lL]")) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no .jsonl file. Make one with `wakeline export`.")
    return files
