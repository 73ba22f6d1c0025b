"""The one way in for a command from outside GitHub: it is tried, then posted on the item."""

from dataclasses import replace

from bot.engine.state.installation import Installation
from bot.engine.state.keys import ItemKey
from bot.github import Priority
from bot.github.issues import post_comment
from bot.reading.evaluate import evaluate
from bot.reading.repository import Repository
from contracts.core.markers import Relay, marked
from contracts.snapshot import Snapshot
from contracts.workflow.events import Relayed
from handlers.notifications.view import without_markup


class NotTaken(Exception):
    """The reason, in plain text."""


async def require_access(repo: Repository, account: str) -> None:
    """A token or a chat outlives its holder's access, and GitHub is not there to refuse them.

    The rules then see this answer too, in place of one that is minutes old.
    """
    permission = await repo.people.permission_now(repo.name, account)
    if repo.private and permission in ("none", "missing"):
        raise NotTaken(f"{account} has no access to that repository.")


async def rehearse(
    installation: Installation, repo: Repository, snapshot: Snapshot, relay: Relay
) -> None:
    """The rules judge it before it is posted, so that its sender hears of a refusal."""
    now = installation.gateway.now()
    event = Relayed(kind="relay", id="rehearsal", at=now, topic=relay.topic, data=relay.data)
    timeline = replace(snapshot.timeline, events=(*snapshot.timeline.events, event))
    decision = await evaluate(installation, repo, replace(snapshot, timeline=timeline))
    if not decision.writable:
        raise NotTaken("The App cannot write on that item.")
    for entry in decision.card.ledger:
        if entry.event.id == event.id and (entry.refused or not entry.change):
            raise NotTaken(without_markup(entry.reason))


async def post_relay(
    installation: Installation,
    repo: Repository,
    number: int,
    text: str,
    relay: Relay,
    priority: Priority = Priority.COMMAND,
) -> None:
    """The item's next pass waits until GitHub shows the comment."""
    body = marked(text, "relay", relay)
    made = await post_comment(installation.gateway, repo.ref(number), body, priority)
    installation.expect(ItemKey(repo.id, number), made["node_id"])
