"""What an overview is made from, and its lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from contracts.core.refs import ItemRef
from contracts.policy.model import Policy
from contracts.report.findings import Summary
from handlers.core.index import Index

Row = TypeVar("Row")


@dataclass(frozen=True)
class Source:
    """A repository that the reader may see. Its index may hold others, which they may not."""

    repo: str
    policy: Policy
    index: Index


def find(ref: ItemRef, sources: Mapping[str, Source]) -> Summary | None:
    return sources[ref.repo].index.get(ref) if ref.repo in sources else None


@dataclass(frozen=True)
class Listing(Generic[Row]):
    """The first rows of `total`."""

    rows: Sequence[Row]
    total: int

    @property
    def more(self) -> int:
        return self.total - len(self.rows)
