"""What a webhook is reduced to: where to look. What is true there is always reread."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class _InInstallation:
    installation: int


@dataclass(frozen=True, slots=True)
class _InRepository(_InInstallation):
    repo_id: int


@dataclass(frozen=True, slots=True)
class ItemHint(_InRepository):
    """An issue or pull request changed.

    `expect` is the node id of a new comment or review, which a lagging list may not show yet.
    `sender` decides only whose budget pays. `head` is set if a pull request's head or base is new.
    """

    number: int
    expect: str | None = None
    sender: str | None = field(default=None, compare=False)
    head: str | None = None


@dataclass(frozen=True, slots=True)
class HeadHint(_InRepository):
    """A commit's checks changed. `rerun`: someone pressed "re-run" on ours."""

    sha: str
    rerun: bool = False


@dataclass(frozen=True, slots=True)
class MergeGroupHint(_InRepository):
    """A merge queue waits for checks on `sha`. `ref` starts with `refs/heads/`."""

    sha: str
    ref: str


@dataclass(frozen=True, slots=True)
class PushHint(_InRepository):
    """The default branch moved."""


@dataclass(frozen=True, slots=True)
class BranchHint(_InRepository):
    """Another branch moved, which may be the base of pull requests."""

    branch: str


@dataclass(frozen=True, slots=True)
class LabelsHint(_InRepository):
    """One of the repository's labels was created, edited or deleted."""


@dataclass(frozen=True, slots=True)
class RunHint(_InRepository):
    """A workflow run on the default branch completed."""

    run_id: int


@dataclass(frozen=True, slots=True)
class BoardHint(_InInstallation):
    """The board's entry for the issue or pull request with this node id changed."""

    content_id: str


@dataclass(frozen=True, slots=True)
class InstallationHint(_InInstallation):
    """The installation or one of its repositories came, went or changed."""


Hint = (
    ItemHint
    | HeadHint
    | MergeGroupHint
    | PushHint
    | BranchHint
    | LabelsHint
    | RunHint
    | BoardHint
    | InstallationHint
)
