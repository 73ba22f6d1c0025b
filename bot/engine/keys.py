"""The units of work. A key says where to look, and never what is true there."""

from dataclasses import dataclass, field

from contracts.effects import Errand
from contracts.refs import Sha


@dataclass(frozen=True, slots=True)
class Key:
    """Subclass it, and name the function that runs it in `bot.engine.dispatch`."""


@dataclass(frozen=True, slots=True)
class DiscoverKey(Key):
    """List the installation's repositories."""


@dataclass(frozen=True, slots=True)
class SweepKey(Key):
    """Sweep one repository, or all."""

    only: int | None = None


@dataclass(frozen=True, slots=True)
class LocateKey(Key):
    """Find the item that has this node id."""

    item_id: str


@dataclass(frozen=True, slots=True)
class RepoKey(Key):
    repo_id: int


@dataclass(frozen=True, slots=True)
class ReportKey(RepoKey):
    """Bring the stall report up to date."""


@dataclass(frozen=True, slots=True)
class BoardKey(RepoKey):
    """Complete the board's fields, and find the cards that are out of place."""


@dataclass(frozen=True, slots=True)
class RunsKey(RepoKey):
    """Look for failed workflow runs. `announced` is a run that a webhook named."""

    announced: int | None = None


@dataclass(frozen=True, slots=True)
class DecisionsKey(RepoKey):
    """Open an issue for each decision that has been merged."""


@dataclass(frozen=True, slots=True)
class StallsKey(RepoKey):
    """Tell one channel of an owner's new stalls, if the report still owes it that."""

    channel: str
    owner: str


@dataclass(frozen=True, slots=True)
class ItemKey(RepoKey):
    """Read, decide, commit and project one item."""

    number: int


@dataclass(frozen=True, slots=True)
class HeadKey(RepoKey):
    """Write the check on one commit, for all the open pull requests on it."""

    sha: Sha


@dataclass(frozen=True, slots=True)
class ReviewKey(RepoKey):
    """Time has passed that may change an item's findings."""

    number: int


@dataclass(frozen=True, slots=True)
class ErrandKey(RepoKey):
    """Run an errand that an item's card owes. It is a key so that a slow one holds up nothing."""

    number: int
    id: str
    errand: Errand = field(compare=False, repr=False)
