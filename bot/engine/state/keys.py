"""The units of work. A key says where to look, and never what is true there."""

from dataclasses import dataclass, field

from bot.engine.state.hints import ItemHint
from contracts.core.refs import Sha
from contracts.notifications.model import NOTIFY
from contracts.workflow.effects import Job


@dataclass(frozen=True, slots=True)
class Key:
    """Subclass it, and name the function that runs it in `bot.engine.dispatch`."""

    @property
    def lane(self) -> str | None:
        """For work that must neither wait behind other work of its priority, nor hold it up."""
        return None


@dataclass(frozen=True, slots=True)
class DiscoverKey(Key):
    """List the installation's repositories."""

    lane = "sweeps"


@dataclass(frozen=True, slots=True)
class SweepKey(Key):
    """Sweep one repository, or all."""

    only: int | None = None
    lane = "sweeps"


@dataclass(frozen=True, slots=True)
class LocateKey(Key):
    """Find the item that has this node id."""

    item_id: str


@dataclass(frozen=True, slots=True)
class TellKey(Key):
    """Tell each person what has fallen due for them."""

    lane = "people"


@dataclass(frozen=True, slots=True)
class ChannelKey(Key):
    """Send one person's message to their channels."""

    name: str

    @property
    def lane(self) -> str:
        return f"channels of {self.name}"


@dataclass(frozen=True, slots=True)
class RepoKey(Key):
    repo_id: int


@dataclass(frozen=True, slots=True)
class ReportKey(RepoKey):
    """Bring the stall report up to date."""


@dataclass(frozen=True, slots=True)
class BoardKey(RepoKey):
    """Complete the board's fields, and find the entries that are out of place."""


@dataclass(frozen=True, slots=True)
class RunsKey(RepoKey):
    """Look for failed workflow runs. `announced` is a run that a webhook named."""

    announced: int | None = None


@dataclass(frozen=True, slots=True)
class DecisionsKey(RepoKey):
    """Open an issue for each decision that has been merged."""


@dataclass(frozen=True, slots=True)
class ItemKey(RepoKey):
    """Read, decide, commit and project one item."""

    number: int


@dataclass(frozen=True, slots=True)
class HeadKey(RepoKey):
    """Write the check on one commit, for all the open pull requests on it."""

    sha: Sha


@dataclass(frozen=True, slots=True)
class BaseKey(RepoKey):
    """Find which of the open pull requests on a branch have gained or lost a conflict."""

    branch: str


@dataclass(frozen=True, slots=True)
class FindingsKey(RepoKey):
    """Time has passed that may change an item's findings."""

    number: int
    lane = "findings"


@dataclass(frozen=True, slots=True)
class SenderKey(RepoKey):
    """Find out whether a webhook came from an outsider, and then follow it."""

    sender: str
    hint: ItemHint
    delivery: str | None = field(compare=False)
    lane = "senders"


@dataclass(frozen=True, slots=True)
class JobKey(RepoKey):
    """Run a job that an item's card owes. It is a key so that a slow one holds up nothing."""

    number: int
    id: str
    job: Job = field(compare=False, repr=False)

    @property
    def lane(self) -> str | None:
        return f"channel {self.job.data.get('channel')}" if self.job.topic == NOTIFY else None
