"""An item's record at each time, by its ledger."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple, TypeVar

from contracts.ledger.card import Entry
from contracts.ledger.model import Ledger, history, whole_part
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.report.findings import Summary
from handlers.history.heads import SECOND
from handlers.history.stall_intervals import StallInterval, StallIntervals

Key = TypeVar("Key")


class Version(NamedTuple):
    """The record from `start` until the next version. The first has no entry."""

    start: datetime
    record: Record
    entry: Entry | None = None


class RecordHistory:
    def __init__(self, ledger: Ledger, installed_at: datetime | None = None) -> None:
        self.ledger = ledger
        self.predates_app = installed_at is not None and ledger.subject.created_at < installed_at
        self.versions = [Version(ledger.subject.created_at, Record())]
        for entry, record in history(whole_part(ledger.entries)):
            # An event can be folded after a later one.
            start = max(entry.event.at, self.versions[-1].start)
            self.versions.append(Version(start, record, entry))

    def record_at(self, at: datetime) -> Record:
        begun = bisect_right(self.versions, at, key=lambda version: version.start)
        return self.versions[max(begun - 1, 0)].record

    def is_open_at(self, at: datetime) -> bool:
        closed_at = self.ledger.closed_at
        exists = self.ledger.subject.created_at <= at and not (closed_at and closed_at <= at)
        return exists and not self.record_at(at).terminal

    def is_inherited_at(self, at: datetime) -> bool:
        """It was there before the App, and nobody has taken it up."""
        return self.predates_app and not self.record_at(at).enrolled

    def spans(
        self, key: Callable[[Record], Key | None]
    ) -> Iterator[tuple[Key, Version, Version | None]]:
        """Each value that `key` took, with the version that began it and the one that ended it."""
        value, first = None, self.versions[0]
        for version in self.versions:
            if (new := key(version.record)) != value:
                if value is not None:
                    yield value, first, version
                value, first = new, version
        if value is not None:
            yield value, first, None

    def stalls(self, policy: Policy, now: datetime) -> list[StallInterval]:
        ledger, intervals = self.ledger, StallIntervals(policy)
        end = ledger.closed_at or now + SECOND
        for version, following in pairwise([*self.versions, Version(end, Record())]):
            item = Summary(ledger.subject, ledger.title, ledger.url, version.record)
            intervals.follow(item, version.start, min(following.start, end))
        if ledger.closed_at:
            intervals.close(ledger.closed_at)
        return [it for it in intervals.found if it.is_stall and not self.is_inherited_at(it.start)]
