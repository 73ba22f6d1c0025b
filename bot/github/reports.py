"""Finding a repository's stall reports, and deciding whether to trust what they hold."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from bot.github.http.documents import document
from bot.github.http.gateway import Gateway
from bot.github.nodes import AppIdentity, Node, absent, closed_at, instant, nodes, present
from contracts.core.base import InputError
from contracts.core.markers import read_marker
from contracts.ledger.card_parser import NewerFormat, read_stored
from contracts.notifications.told import Telling, latest
from contracts.report.model import TITLE, ReportIssue, ReportState, Told
from contracts.workflow.labels import Kind

KEPT = 200_000
"""Characters of messages: those of the body, and of the comments that a read brings."""


def is_report(item: Node, app: AppIdentity) -> bool:
    """If an edit has removed the marker, the title or the label still tells."""
    if not app.may_be_app(item["author"]):
        return False
    if marker := read_marker(item["body"]):
        return marker.kind == "report"
    values = (label["name"].lower().partition(":")[2].strip() for label in nodes(item["labels"]))
    return item["title"] == TITLE or Kind.REPORT in values


class Reports:
    """What was last read or written. `stale` means that someone else may have touched it since."""

    def __init__(self, gateway: Gateway, repo_id: str) -> None:
        self._gateway, self._repo_id = gateway, repo_id
        self._sighted: set[str] = set()
        self.current: ReportIssue | None = None
        self.told: Told | None = None
        """Kept apart from the issue, so that deleting the report repeats no announcement."""
        self.messages: list[Telling] = []
        """Likewise."""
        self.found_up_to: datetime | None = None
        """Likewise."""
        self.stale = False

    @property
    def is_open(self) -> bool:
        return self.current is not None and self.current.closed_at is None

    def sighted(self, id: str) -> None:
        self._sighted.add(id)
        self.stale = True

    def vanished(self, number: int) -> bool:
        """Note that an item is gone, and say whether it was the report."""
        ours = self.current is not None and self.current.number == number
        self.stale |= ours
        return ours

    async def read(self, app: AppIdentity, label: str) -> list[ReportIssue]:
        """Raises `NewerFormat` rather than let a later release's report be written over."""
        sighted, self.stale = set(self._sighted), False
        known = [*([self.current.id] if self.current else []), *sorted(sighted)][:100]
        variables = {"repo": self._repo_id, "labels": [label], "known": known}
        try:
            data = await self._gateway.query(
                document("reports"), variables, tolerate=absent("known")
            )
            issues = self._among([*nodes(data["repo"]["issues"]), *present(data["known"])], app)
        except Exception:
            self.stale = True
            raise
        self._sighted -= sighted
        told = [*filter(None, [self.told]), *(told for issue in issues for told in issue.told)]
        self.told = max(told, key=lambda each: each.at, default=None)
        found = (message for issue in issues for message in issue.messages)
        self.messages = list(latest([*self.messages, *found], KEPT))
        self.note_found(issue.state.found_up_to for issue in issues if issue.state)
        return issues

    def note_found(self, times: Iterable[datetime | None]) -> None:
        self.found_up_to = max(filter(None, [self.found_up_to, *times]), default=None)

    def _among(self, found: Sequence[Node], app: AppIdentity) -> list[ReportIssue]:
        here = {node["id"]: node for node in found if node["repository"]["id"] == self._repo_id}
        return [
            _issue(node, app)
            for node in here.values()
            if is_report(node, app) and not _is_closed_twin(node, app)
        ]


def _is_closed_twin(node: Node, app: AppIdentity) -> bool:
    state = _state(node, app)
    closed_by_app = node["closed"] and state is not None and state.listed is None
    return bool(closed_by_app and node["stateReason"] == "DUPLICATE")


def _issue(node: Node, app: AppIdentity) -> ReportIssue:
    states = [_state(each, app) for each in (node, *nodes(node["comments"]))]
    return ReportIssue(
        id=node["id"],
        number=node["number"],
        url=node["url"],
        body=node["body"],
        created_at=instant(node["createdAt"]),
        closed_at=closed_at(node),
        locked=node["locked"],
        comments=node["comments"]["totalCount"],
        labels={label["name"]: label["id"] for label in nodes(node["labels"])},
        state=states[0],
        told=tuple(state.told for state in states if state and state.told),
        messages=tuple(it for state in states if state for it in state.messages),
    )


def _state(written: Node, app: AppIdentity) -> ReportState | None:
    if (json := app.marker_in(written, "report")) is None:
        return None
    try:
        return read_stored(ReportState, json)
    except NewerFormat:
        raise
    except InputError:
        return None
