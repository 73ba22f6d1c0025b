"""From the hint that a webhook was reduced to, to the keys that it calls for."""

from contextlib import suppress

from bot.engine.controllers import checks, conflicts
from bot.engine.controllers.board.reconcile import follow_entry
from bot.engine.state import hints
from bot.engine.state.installation import Hinted, Installation
from bot.engine.state.keys import (
    DiscoverKey,
    ItemKey,
    RunsKey,
    SenderKey,
    SweepKey,
)
from bot.github import GitHubError, Priority
from bot.reading.repository import Repository

MOST_DELIVERIES = 10


def follow(installation: Installation, hint: hints.Hint, delivery: str | None) -> None:
    if isinstance(hint, hints.BoardHint):
        follow_entry(installation, hint.content_id)
        return
    repo = (
        None if isinstance(hint, hints.InstallationHint) else installation.repos.get(hint.repo_id)
    )
    if repo is None:
        # A repository that is new to us gets a full sweep, which finds what this hint is about.
        installation.queue.add(DiscoverKey(), Priority.COMMAND)
        return
    match hint:
        case hints.ItemHint():
            _follow_sender(installation, repo, hint, delivery)
        case hints.HeadHint():
            checks.follow_head(installation, repo, hint)
        case hints.MergeGroupHint() if number := checks.queued_pull(hint):
            queued = hints.ItemHint(installation.id, repo.id, number, hint.sha)
            _follow_item(installation, repo, queued, delivery)
        case hints.PushHint():
            holds_defaults = repo.name.endswith("/.github")
            installation.queue.add(SweepKey(None if holds_defaults else repo.id), Priority.COMMAND)
        case hints.BranchHint():
            conflicts.base_moved(installation, repo, hint.branch)
        case hints.RunHint():
            installation.queue.add(RunsKey(repo.id, hint.run_id), Priority.SIGNAL)
        case hints.LabelsHint():
            repo.labels.forget()


def _follow_sender(
    installation: Installation, repo: Repository, hint: hints.ItemHint, delivery: str | None
) -> None:
    sender, outsiders = hint.sender, installation.outsiders
    is_unknown = sender is not None and outsiders.is_outsider(repo, sender) is None
    if sender and is_unknown and not outsiders.takes_on_trust(repo, sender):
        installation.queue.add(SenderKey(repo.id, sender, hint, delivery), Priority.CHECK)
    else:
        _follow_item(installation, repo, hint, delivery)


async def look_up_sender(installation: Installation, repo: Repository, key: SenderKey) -> None:
    with suppress(GitHubError):  # The item's own key tries again, and merges with others.
        await installation.outsiders.look_up(repo, key.sender)
    _follow_item(installation, repo, key.hint, key.delivery)


def _follow_item(
    installation: Installation, repo: Repository, hint: hints.ItemHint, delivery: str | None
) -> None:
    key = ItemKey(repo.id, hint.number)
    by_outsider = hint.sender and installation.outsiders.is_outsider(repo, hint.sender)
    hinted = installation.hints.setdefault(key, Hinted())
    if delivery and len(hinted.deliveries) < MOST_DELIVERIES:
        hinted.deliveries.append(delivery)
    if hint.expect:
        installation.expect(key, hint.expect)
        if by_outsider:
            hinted.by_outsiders.add(hint.expect)
    if hint.sender and not by_outsider:
        hinted.senders.add(hint.sender)
    # Whoever moves a pull request onto a passing commit, that pass may have to be taken back.
    can_wait = by_outsider and hint.head not in repo.heads.passed
    installation.queue.add(key, Priority.OUTSIDER if can_wait else Priority.COMMAND)
