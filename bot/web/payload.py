"""The few fields of a webhook that routing reads. Skipping the rest makes parsing quick."""

from typing import Any
from urllib.parse import parse_qs

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict  # pydantic takes typing's only from Python 3.12

from contracts.core.base import InputError


class Numbered(TypedDict):
    number: int


class Commit(TypedDict):
    sha: str


class Pull(Numbered, total=False):
    head: Commit


class Changes(TypedDict, total=False):
    base: Any


class Identified(TypedDict):
    id: int


class Node(TypedDict):
    node_id: str


class Sender(TypedDict):
    login: str


class Repository(TypedDict, total=False):
    id: int
    full_name: str
    default_branch: str


class Check(TypedDict, total=False):
    head_sha: str
    app: Identified | None


class MergeGroup(TypedDict):
    head_sha: str
    head_ref: str


class Run(TypedDict, total=False):
    id: int
    conclusion: str | None
    head_sha: str
    head_branch: str | None
    head_repository: Identified | None


class BoardEntry(TypedDict):
    content_type: str
    content_node_id: str


class Payload(TypedDict, total=False):
    action: str
    installation: Identified | None
    sender: Sender | None
    repository: Repository | None
    issue: Numbered
    pull_request: Pull
    changes: Changes | None
    comment: Node
    review: Node
    blocked_issue: Numbered | None
    blocked_issue_repo: Identified | None
    blocking_issue: Numbered | None
    blocking_issue_repo: Identified | None
    parent_issue: Numbered | None
    parent_issue_repo: Identified | None
    check_run: Check
    check_suite: Check
    merge_group: MergeGroup
    workflow_run: Run
    projects_v2_item: BoardEntry
    sha: str
    ref: str


class _Unread(TypedDict):
    """Any JSON object: an event that we do not route may use our field names for other things."""


_ROUTED = TypeAdapter(Payload)
_UNROUTED: TypeAdapter[Any] = TypeAdapter(_Unread)


def read_payload(body: bytes, content_type: str, routed: bool) -> Payload:
    is_form = content_type.lower().startswith("application/x-www-form-urlencoded")
    text = parse_qs(body.decode(errors="replace")).get("payload", [""])[0] if is_form else body
    adapter: TypeAdapter[Payload] = _ROUTED if routed else _UNROUTED
    try:
        return adapter.validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(["payload", *map(str, problem["loc"])])
        raise InputError(f"Cannot read the {place}: {problem['msg']}.") from None
