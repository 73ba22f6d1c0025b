"""From an issue or pull request node to a typed snapshot."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from bot.github.board import entries_of
from bot.github.cards import find_card
from bot.github.check_nodes import own_check
from bot.github.link_nodes import link_facts
from bot.github.nodes import (
    AppIdentity,
    Node,
    account,
    closed_at,
    instant,
    nodes,
    subject_of,
    timeline_of,
)
from bot.github.pull_nodes import pull_facts, pull_lags
from bot.github.reports import is_report
from bot.github.timeline import LABEL_EVENTS, read_timeline
from contracts.claims.model import EDITS, HELD_FOR, Edit
from contracts.core.markers import read_marker
from contracts.snapshot import Snapshot, StoredCard, Timeline
from contracts.workflow import facts
from contracts.workflow.events import is_activity

LONGEST_LAG = timedelta(seconds=30)
"""A timeline that still disagrees with its item after this long is incomplete, not late."""


@dataclass
class Reading:
    """What has been read of one item so far. Older events and the card may follow."""

    repo: str
    item: Node
    known_card: str | None = None
    fetched: list[Node] = field(default_factory=list)

    @property
    def connection(self) -> Node:
        return timeline_of(self.item)

    @property
    def older(self) -> str | None:
        """The cursor of the events that are not read yet."""
        page = self.connection["pageInfo"]
        return page["startCursor"] if page["hasPreviousPage"] else None

    def prepend(self, earlier: "Reading") -> None:
        self.connection["nodes"][:0] = earlier.connection["nodes"]
        self.connection["pageInfo"] = earlier.connection["pageInfo"]

    def likely_card(self, app: AppIdentity) -> str | None:
        """The comment to fetch by id, when the card is not among the latest events."""
        early = (c["id"] for c in nodes(self.item["comments"]) if app.may_be_app(c["author"]))
        card = self.known_card or next(early, None)
        return None if any(node["id"] == card for node in nodes(self.connection)) else card

    def snapshot(self, app: AppIdentity, now: datetime) -> Snapshot:
        item, events = self.item, nodes(self.connection)
        is_pull = item["__typename"] == "PullRequest"
        labels = {label["name"]: label["id"] for label in nodes(item["labels"])}
        stored = find_card(item, events, self.fetched, self.known_card, app, now)
        if app.login is None and stored.id:
            # Whoever wrote the card is the App, and its own label writes are no inputs.
            card = next(node for node in (*events, *self.fetched) if node["id"] == stored.id)
            app = replace(app, login=account(card["author"]))
        timeline = read_timeline(item, events, self.older is None, app)
        recent = now - instant(item["updatedAt"]) < LONGEST_LAG
        return Snapshot(
            id=item["id"],
            subject=subject_of(self.repo, item),
            title=item["title"],
            body=item["body"],
            url=item["url"],
            updated_at=instant(item["updatedAt"]),
            closed_at=closed_at(item),
            locked=item["locked"],
            is_report=is_report(item, app),
            labels=labels,
            timeline=replace(timeline, lagging=recent and self._lags(labels, stored)),
            stored=stored,
            facts=_own_facts(item, labels, timeline, stored, app),
            head=item.get("headRefOid"),
            base_sha=item.get("baseRefOid"),
            queued=bool(item.get("mergeQueueEntry")),
            check=own_check(item, app) if is_pull else None,
            boards=entries_of(item, events, now - LONGEST_LAG),
            installed_at=app.installed_at,
        )

    def _lags(self, labels: dict[str, str], stored: StoredCard) -> bool:
        """Whether the item shows a change that its timeline does not explain yet."""
        by_events = dict.fromkeys(labels, False) if self.older is None else {}
        closed = False if self.older is None else self.item["closed"]
        for node in nodes(self.connection):
            if node["__typename"] in LABEL_EVENTS:
                by_events[node["label"]["name"]] = node["__typename"] == "LabeledEvent"
            elif node["__typename"] in ("ClosedEvent", "MergedEvent", "ReopenedEvent"):
                closed = node["__typename"] != "ReopenedEvent"
        card_may_be_late = stored.lost is not None and not (
            stored.id or stored.lost.account or self.known_card
        )
        labels_differ = any(has != (name in labels) for name, has in by_events.items())
        if card_may_be_late or labels_differ or closed != self.item["closed"]:
            return True
        return "pullEvents" in self.item and pull_lags(self.item, stored)


def _own_facts(
    item: Node, labels: dict[str, str], timeline: Timeline, stored: StoredCard, app: AppIdentity
) -> dict[str, Any]:
    answers: dict[facts.Fact[Any], Any] = {
        facts.LABELS: tuple(labels),
        facts.ASSIGNEES: tuple(user["login"].lower() for user in nodes(item["assignees"])),
        facts.ISSUE_TYPE: (item.get("issueType") or {}).get("name"),
        **link_facts(item),
        facts.AGE: _age(item, timeline, app),
    }
    if item["__typename"] == "PullRequest":
        answers |= pull_facts(item, app)
    else:
        work = stored.card.record.work if stored.card else None
        answers |= {EDITS: _edits(item), HELD_FOR: work.held_for if work else ()}
    if (marker := read_marker(item["body"])) and marker.kind == "tracker":
        answers[facts.TRACKER] = True
    return {fact.question(): answer for fact, answer in answers.items()}


def _edits(issue: Node) -> tuple[Edit, ...]:
    """GitHub lists a body's versions newest first, and the oldest is the one it was opened with."""
    versions = nodes(issue["userContentEdits"])[::-1]
    if len(versions) > 1 and versions[0]["editedAt"] == issue["createdAt"]:
        del versions[0]
    bodies = (Edit(part="body", at=v["editedAt"], account=account(v["editor"])) for v in versions)
    renames = nodes(issue["renames"])
    titles = (Edit(part="title", at=r["createdAt"], account=account(r["actor"])) for r in renames)
    return tuple(sorted([*bodies, *titles], key=lambda edit: edit.at))


def _age(item: Node, timeline: Timeline, app: AppIdentity) -> str:
    if app.installed_at is None:
        return "old"
    if instant(item["createdAt"]) >= app.installed_at:
        return "new"
    times = [event.at for event in timeline.events if is_activity(event)]
    times += [instant(node["commit"]["committedDate"]) for node in nodes(item.get("commits"))]
    return "active" if any(at >= app.installed_at for at in times) else "old"
