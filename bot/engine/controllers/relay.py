"""The one way in for a person's act from outside GitHub: it is tried, then posted on the item."""

from dataclasses import dataclass, replace
from datetime import datetime

from bot.engine.state.installation import Installation
from bot.engine.state.keys import ItemKey
from bot.engine.state.retry_after import RETRY_AFTER, retry_after
from bot.github import Forbidden, GitHubError, Priority
from bot.github.issues import post_comment
from bot.reading.evaluate import evaluate
from bot.reading.repository import Repository
from bot.workqueue.queue import Later
from contracts.core.base import InputError
from contracts.core.markers import Relay, marked
from contracts.core.refs import ItemRef
from contracts.core.text import moment
from contracts.notifications.acts import Act, ActReceipt
from contracts.notifications.relays import RelayedCommand
from contracts.record import Record
from contracts.report.findings import Summary
from contracts.snapshot import Snapshot
from contracts.workflow.events import Relayed
from contracts.workflow.wakes import At
from handlers.notifications.view import without_markup
from handlers.phone.acts import (
    VERDICTS,
    awaited_review,
    digest,
    staleness,
    stamp_of,
    stands_already,
    written,
)

FAILURES = (InputError, GitHubError, Later)
NO_SUCH_ITEM = "There is no such item."
STARTING = ActReceipt(outcome="later", reason="The App is starting.", retry_after=RETRY_AFTER)


@dataclass(frozen=True)
class FreshItem:
    """An item, read just now. The index only says where to look, as a webhook may be lost."""

    repo: Repository
    snapshot: Snapshot
    item: Summary
    read_at: datetime


async def take_act(installation: Installation | None, act: Act) -> ActReceipt:
    """Both ends are plain data, and nothing is raised, so a call can cross to another replica."""
    if installation is None or not installation.swept:
        return STARTING
    try:
        async with installation.answering:
            return await relay(installation, await read_fresh(installation, act.item), act)
    except FAILURES as error:
        return receipt_for(error, installation.gateway.now())


def receipt_for(error: Exception, now: datetime) -> ActReceipt:
    if isinstance(error, InputError | Forbidden):
        return ActReceipt(outcome="refused", reason=without_markup(str(error)))
    return ActReceipt(outcome="later", reason=str(error), retry_after=retry_after(error, now))


async def read_fresh(installation: Installation, ref: ItemRef) -> FreshItem:
    repo, read_at = installation.repo_named(ref.repo), installation.gateway.now()
    if not (repo and (snapshot := await installation.read(repo, ref.number))):
        raise InputError(NO_SUCH_ITEM)
    return FreshItem(
        repo, snapshot, (await evaluate(installation, repo, snapshot)).summary, read_at
    )


async def relay(installation: Installation, fresh: FreshItem, act: Act) -> ActReceipt:
    """Raises one of `FAILURES`. The caller holds `installation.answering`."""
    repo, item, record = fresh.repo, fresh.item, fresh.item.record
    is_vouched = act.via != "comment" and not repo.policy.is_agent_or_lane(act.account)
    if is_vouched and not await has_access(repo, act.account):
        raise InputError(f"{act.account} has no access to that repository.")
    if why := staleness(act, item):
        return ActReceipt(outcome="stale", reason=why)
    if stands_already(act, record):
        return ActReceipt(outcome="taken")
    if act.verb == "approve" and not await is_asked_to_review(repo, record, act.account):
        raise InputError("It does not wait for your review. Review it on GitHub.")
    line, text = written(act, item, repo.policy, installation.gateway.now())
    # While GitHub does not show the comment yet, the item looks as it did, and so does the key.
    key = digest(stamp_of(record), record.wake_since, act.account, act.verb, act.text)
    command = RelayedCommand(account=act.account, line=line).relay(key)
    is_snooze = act.verb == "snooze"
    after = await _dry_run(installation, fresh, command, may_change_nothing=is_snooze)
    if not (act.trial or (is_snooze and after == record)):
        await _post_once(installation, fresh, text, command)
    is_news = is_snooze or (act.verb not in VERDICTS and after.wake != record.wake)
    wake = after.wake if is_news else None
    back = moment(wake.at, repo.policy.zone_of(act.account)) if isinstance(wake, At) else None
    return ActReceipt(outcome="taken", reason=f"It comes back on {back}." if back else "")


async def has_access(repo: Repository, account: str) -> bool:
    """A token or a chat outlives its holder's access, and GitHub is not there to refuse them.

    The rules then see this answer too, in place of one that is minutes old.
    """
    permission = await repo.people.permission_now(repo.name, account)
    return not (repo.private and permission in ("none", "missing"))


async def is_asked_to_review(repo: Repository, record: Record, account: str) -> bool:
    """A relayed approval counts even from an author, so only one who was asked may give it."""
    if (turn := awaited_review(record)) is None:
        return False
    is_on_hold = record.review is not None and turn != record.review.turn
    owner = turn.owner if is_on_hold else record.owner or turn.owner
    names = [name.lower() for name in await repo.names_behind(owner)]
    members = [login for name in names for login in await repo.members_to_tell(name)]
    return account in (*names, *members)


async def _dry_run(
    installation: Installation, fresh: FreshItem, command: Relay, *, may_change_nothing: bool
) -> Record:
    """The rules judge it before it is posted, so that its sender hears of a refusal."""
    now, snapshot = installation.gateway.now(), fresh.snapshot
    event = Relayed(kind="relay", id="rehearsal", at=now, topic=command.topic, data=command.data)
    timeline = replace(snapshot.timeline, events=(*snapshot.timeline.events, event))
    decision = await evaluate(installation, fresh.repo, replace(snapshot, timeline=timeline))
    if not decision.writable:
        raise InputError("The App cannot write on that item.")
    for entry in decision.card.ledger:
        if entry.event.id == event.id and (
            entry.refused or not (entry.change or may_change_nothing)
        ):
            raise InputError(entry.reason)
    return decision.card.record


async def _post_once(
    installation: Installation, fresh: FreshItem, text: str, command: Relay
) -> None:
    creations, ref = installation.creations, fresh.item.ref
    name = f"{fresh.snapshot.id}:{command.key}"
    if creations.was_made(name):
        return
    creations.check_absence(name, fresh.read_at)
    try:
        with creations.attempt([name]):
            await post_relay(installation, fresh.repo, ref.number, text, command)
        creations.made(name)
    finally:
        installation.look_at(ref, Priority.COMMAND)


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
