"""Where a message is written down: once, on the card of one of its items, or in the report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from bot.engine.state.installation import Installation
from bot.engine.state.interruptions import REPORT, Unrecorded
from bot.engine.state.keys import ItemKey, Key, ReportKey, TellKey
from bot.github import Priority
from bot.reading.repository import Repository
from contracts.core.markers import hidden_size
from contracts.core.refs import ItemRef
from contracts.notifications.told import ROOM_ON_A_CARD, Telling, latest
from contracts.workflow.effects import Say
from handlers.fold.decide import Decision
from handlers.interruptions.decide import Message
from handlers.interruptions.needs import Need


def for_mention(installation: Installation, message: Message) -> list[ItemRef]:
    """One in each repository. A single turn is told on its item, and a list on the report."""
    places = []
    for repo in _repos(installation, message):
        needs, report = message.in_repo(repo.name), repo.reports.current
        card = _card(installation, repo, _items_or_work_left(installation, repo, needs))
        takes_comments = report is not None and not report.locked
        listed = _report(installation, repo) if takes_comments else None
        places.append((card or listed) if message.is_one_turn(repo.name) else (listed or card))
    return [place for place in places if place]


def record_sent(installation: Installation, message: Message, at: datetime) -> None:
    for repo in _repos(installation, message):
        telling = message.telling(repo.name, "channel", at)
        installation.interruptions.memory.learn(repo.name, telling)
        needs = message.in_repo(repo.name)
        # A closed report is left alone, so it would keep no record.
        refs = (
            _items(needs)
            if repo.reports.is_open
            else _items_or_work_left(installation, repo, needs)
        )
        card = _card(installation, repo, refs)
        unrecorded = Unrecorded((as_stored(installation, repo, message, telling),))
        leave_at(installation, repo, card or repo.ref(REPORT), unrecorded)


def as_stored(
    installation: Installation, repo: Repository, message: Message, telling: Telling
) -> Telling:
    channel = installation.phone.channel(f"{message.to}/1")
    if channel and is_hidden(installation, repo, message):
        return telling.evolve(to=installation.phone.alias_of(channel))
    return telling


def is_hidden(installation: Installation, repo: Repository, message: Message) -> bool:
    known = installation.interruptions.audiences
    audiences = (known.get((repo.name, need.owner)) for need in message.in_repo(repo.name))
    return any(it and message.to in it.hidden for it in audiences)


def leave_at(installation: Installation, repo: Repository, place: ItemRef, it: Unrecorded) -> None:
    installation.interruptions.unrecorded[place].append(it)
    priority = Priority.REPORT if place.number == REPORT else Priority.WAKE
    installation.queue.add(_key(repo, place), priority)


def with_messages(decision: Decision, waiting: Sequence[Unrecorded]) -> Decision:
    """The card owes the mention, so it is posted exactly once. One that is out of date is not."""
    card, turn = decision.card, (decision.card.record.owner, decision.card.record.wake)
    for it in waiting if decision.writable else ():
        if it.tellings[0] in card.told or (it.record and (it.record.owner, it.record.wake) != turn):
            continue
        id = f"notice:{it.tellings[0].at:%Y%m%dT%H%M%S}:{it.tellings[0].to}"
        says = (Say(kind="notice", id=id, text=it.mention),) if it.mention else ()
        told = (*latest(card.told, ROOM_ON_A_CARD - hidden_size(it.tellings)), *it.tellings)
        owed = (*decision.owed, *says)
        card = card.evolve(told=told, owed=owed)
        decision = replace(decision, card=card, owed=owed, changed=True)
    return decision


def settle(installation: Installation, place: ItemRef, done: Sequence[Unrecorded]) -> None:
    """A mention that could not be posted there is decided afresh."""
    if done:
        installation.interruptions.settle(place, done)
        installation.queue.add(TellKey(), Priority.WAKE)


def give_up_on_the_failing(installation: Installation) -> None:
    state, queue = installation.interruptions, installation.queue
    for place in list(state.unrecorded):
        repo = installation.repo_named(place.repo)
        if repo is None or repo.archived:
            del state.unrecorded[place]
        elif _is_failing(installation, key := _key(repo, place)) and key not in queue.running:
            state.settle(place, [it for it in state.waiting_at(place) if it.mention])


def _is_failing(installation: Installation, key: Key) -> bool:
    setback = installation.queue.setbacks.get(key)
    if setback is None:
        return False
    return setback.failures > 2 or getattr(setback.error, "priority", None) == Priority.OUTSIDER


def _repos(installation: Installation, message: Message) -> list[Repository]:
    names = dict.fromkeys(need.repo for need in message.needs)
    return [repo for name in names if (repo := installation.repo_named(name))]


def _items(needs: Sequence[Need]) -> Iterator[ItemRef]:
    return (need.item.ref for need in needs if need.item)


def _items_or_work_left(
    installation: Installation, repo: Repository, needs: Sequence[Need]
) -> Iterator[ItemRef]:
    """A stopped agent's stall has no item, but can be told where the agent fell silent."""
    yield from _items(needs)
    for agent in filter(None, (need.agent for need in needs)):
        yield from (ref for ref in installation.index.silences(agent) if ref.repo == repo.name)


def _card(installation: Installation, repo: Repository, refs: Iterable[ItemRef]) -> ItemRef | None:
    for ref in refs:
        tracked = installation.tracked.get(ref)
        if tracked and tracked.writable and not _is_failing(installation, _key(repo, ref)):
            return ref
    return None


def _report(installation: Installation, repo: Repository) -> ItemRef | None:
    has_stalls = installation.interruptions.stalls.get(repo.id)
    is_usable = repo.reports.is_open and repo.has_issues and has_stalls
    if is_usable and not _is_failing(installation, ReportKey(repo.id)):
        return repo.ref(REPORT)
    return None


def _key(repo: Repository, place: ItemRef) -> Key:
    return ReportKey(repo.id) if place.number == REPORT else ItemKey(repo.id, place.number)
