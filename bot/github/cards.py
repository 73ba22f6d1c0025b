"""Finding an item's card among its comments, and deciding whether to trust it."""

from dataclasses import replace
from datetime import datetime
from hashlib import sha256

from bot.github.nodes import AppIdentity, Node, account, instant
from bot.github.timeline import LABEL_EVENTS, actor_node, has_thumb, time_of
from contracts.core.base import InputError
from contracts.core.markers import read_marker
from contracts.ledger.card import Card
from contracts.ledger.card_parser import read_stored
from contracts.snapshot import StoredCard
from contracts.workflow.events import Rebuilt


def find_card(
    item: Node,
    timeline: list[Node],
    fetched: list[Node],
    known_id: str | None,
    app: AppIdentity,
    now: datetime,
) -> StoredCard:
    """`fetched` are comments read by id. `known_id` is where the card was last seen."""
    in_view = [node for node in timeline if node["__typename"] == "IssueComment"]
    by_id = {node["id"]: node for node in (*in_view, *fetched) if app.may_be_app(node["author"])}
    comments = sorted(by_id.values(), key=time_of)
    if cards := [node for node in comments if app.wrote(node) and _kind(node) == "card"]:
        pages = (node["body"] for node in comments if app.wrote(node) and _kind(node) == "page")
        stored = _trusted(cards[0], twins=tuple(node["id"] for node in cards[1:]))
        return replace(stored, pages=frozenset(map(page_digest, pages)))
    for node in comments:
        could_be_card = node["id"] == known_id or _kind(node) in ("card", None)
        if could_be_card and app.is_app(node["author"]) and not app.wrote(node):
            at, editor = instant(node["lastEditedAt"]), account(node["editor"])
            lost = Rebuilt(kind="rebuilt", id="rebuilt", at=at, account=editor, how="edited")
            return StoredCard(id=node["id"], lost=lost)
    return StoredCard(lost=_deletion(item, timeline, known_id, app, now))


def page_digest(body: str) -> str:
    return sha256(body.encode()).hexdigest()


def _kind(comment: Node) -> str | None:
    marker = read_marker(comment["body"])
    return marker.kind if marker else None


def _trusted(comment: Node, twins: tuple[str, ...]) -> StoredCard:
    marker = read_marker(comment["body"])
    assert marker is not None
    try:
        return StoredCard(id=comment["id"], card=read_stored(Card, marker.json), twins=twins)
    except InputError as error:
        return StoredCard(id=comment["id"], unreadable=str(error))


def _deletion(
    item: Node, timeline: list[Node], known_id: str | None, app: AppIdentity, now: datetime
) -> Rebuilt | None:
    """The card is written before all else, so any other trace of the App proves there was one."""
    for node in reversed(timeline):
        if app.is_app(node.get("deletedCommentAuthor")) and not app.is_app(node["actor"]):
            by = account(node["actor"])
            return Rebuilt(
                kind="rebuilt", id=node["id"], at=time_of(node), account=by, how="deleted"
            )
    if known_id or (app.login and any(_is_trace(node, item, app) for node in timeline)):
        return Rebuilt(kind="rebuilt", id="rebuilt", at=now, how="deleted")
    return None


def _is_trace(node: Node, item: Node, app: AppIdentity) -> bool:
    if not app.is_app(actor_node(node)):
        # Only the App's own token sees its reactions as the viewer's.
        return app.installed_at is not None and bool(has_thumb(node))
    if node["__typename"] in LABEL_EVENTS:
        return not app.is_app(item["author"])  # It labels its own issues as it opens them.
    return node["__typename"] == "IssueComment" and _kind(node) == "said"
