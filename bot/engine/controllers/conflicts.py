"""Finding the conflicts that come and go as branches move, of which GitHub sends no webhook."""

from bot.engine.state.installation import Installation
from bot.engine.state.keys import BaseKey
from bot.reading.repository import Repository


def after_sweep(installation: Installation, repo: Repository) -> None:
    """A sweep sees the default branch move, with or without a webhook.

    A first sweep may be the only one, so it does not leave its open questions to a timer.
    """
    before, repo.swept_head = repo.swept_head, repo.default_head
    if repo.default_branch and before not in (None, repo.default_head):
        base_moved(installation, repo, repo.default_branch)
    for item in installation.index.in_repo(repo.name) if before is None else ():
        tracked = installation.tracked.get(item.ref)
        if tracked and tracked.merging.pull and tracked.merging.in_doubt:
            installation.queue.add(BaseKey(repo.id, tracked.merging.pull.base), tracked.checks)


def base_moved(installation: Installation, repo: Repository, branch: str) -> None:
    for tracked in installation.based_on(repo, branch).values():
        tracked.merging.doubt()
        installation.queue.add(BaseKey(repo.id, branch), tracked.checks)


async def find_conflicts(installation: Installation, repo: Repository, key: BaseKey) -> None:
    """One request answers for a hundred pull requests. Only those that changed get a pass."""
    pulls = installation.based_on(repo, key.branch)
    if not any(tracked.merging.in_doubt for tracked in pulls.values()):
        return
    answers = await installation.reader.mergeability(repo.node_id, key.branch)
    for ref, tracked in pulls.items():
        if tracked.merging.take_answer(answers.get(ref.number, "unknown")):
            installation.look_at_checks(ref)
        installation.ask_again_if_unknown(repo, tracked)
