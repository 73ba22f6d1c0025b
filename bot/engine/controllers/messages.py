"""A person's needs as one message, with what must be read from GitHub to act on them."""

from collections.abc import Sequence
from contextlib import suppress

from bot.engine.controllers.interruptions.people import needs_of
from bot.engine.controllers.relay import STARTING, has_access
from bot.engine.state.installation import Installation
from bot.github import GitHubError
from bot.reading.repository import Repository
from bot.workqueue.queue import Later
from contracts.core.refs import ItemRef
from contracts.notifications.acts import Asking, Needed, PhoneMessage
from contracts.report.findings import Summary
from contracts.snapshot import Snapshot
from contracts.workflow.facts import CI, PULL
from handlers.claims.state import work_of
from handlers.interruptions.needs import Need
from handlers.phone.message import MOST_ENTRIES, message_of
from handlers.phone.view import Change, Reader, entry_for


async def compose(
    installation: Installation, account: str, needs: Sequence[Need], digest: bool = False
) -> PhoneMessage:
    codes, entries = installation.phone.codes_of(account), []
    for need in needs[:MOST_ENTRIES]:
        if repo := installation.repo_named(need.repo):
            pull = need.item if need.kind in ("review", "merge") else None
            change = await _read(installation, repo, pull) if pull else None
            reader = Reader(account, repo.policy, codes)
            entries.append(entry_for(need, change, installation.index, reader))
    return message_of(entries, len(needs), digest)


async def what_needs(installation: Installation | None, asking: Asking) -> Needed:
    """Nothing is raised, so a call can cross to another replica."""
    if installation is None or not installation.swept:
        return Needed(trouble=STARTING.reason)
    try:
        needs = await needs_of(installation, asking.account)
        repos = filter(None, map(installation.repo_named, {need.repo for need in needs}))
        open_to_them = {repo.name for repo in repos if await has_access(repo, asking.account)}
    except (GitHubError, Later) as error:
        return Needed(trouble=str(error))
    needs = [need for need in needs if need.repo in open_to_them and not need.behind]
    return Needed(message=await compose(installation, asking.account, needs) if needs else None)


async def _read(installation: Installation, repo: Repository, item: Summary) -> Change:
    """The message goes out even if GitHub is down, and never gives another head's figures."""
    with suppress(GitHubError):
        snapshot = await installation.read(repo, item.ref.number)
        if snapshot and item.record.review and snapshot.head == item.record.review.head:
            return await change_in(installation, repo, snapshot, item)
    return _origin(installation, repo, item, ())


async def change_in(
    installation: Installation, repo: Repository, snapshot: Snapshot, item: Summary
) -> Change:
    known = _origin(installation, repo, item, snapshot.facts[PULL.name].closes)
    size = await repo.revisions.size(snapshot)
    return Change(known.maker, known.task, snapshot.facts[CI.name], size)


def _origin(
    installation: Installation, repo: Repository, pull: Summary, closes: Sequence[ItemRef]
) -> Change:
    """The task that was handed off with it, or else one that it closes."""
    index, author, review = installation.index, pull.subject.author or "nobody", pull.record.review
    waiters = filter(None, map(index.get, index.waiters(pull.ref)))
    tasks = [it for it in waiters if pull.ref in work_of(it.record).pulls]
    tasks += filter(None, map(index.get, closes))
    agents = repo.policy.agents_on(author)
    is_agents_own = len(agents) == 1 and author not in repo.policy.operators
    maker = (review and review.maker) or (agents[0] if is_agents_own else author)
    return Change(maker, next((it for it in tasks if it.ref.repo == repo.name), None))
