"""The App hears no webhook when someone loses access, so each sweep asks about approvers."""

from bot.engine.state.installation import Installation
from bot.github import Priority
from bot.reading.repository import Repository
from handlers.review.gate import PEOPLE, tally


async def recheck(installation: Installation, repo: Repository) -> None:
    """One list of collaborators answers for every passing pull request, and is kept a while."""
    for item in list(installation.index.in_repo(repo.name)):
        review = item.record.review
        if item.closed_at or review is None or not (count := tally(review, repo.policy)).passes:
            continue
        for verdict in (each for each in count.approvals if each.voice in PEOPLE):
            as_admin = verdict.operator and not repo.policy.operators
            needed = ("admin",) if as_admin else ("admin", "write")
            if await repo.people.permission(repo.name, verdict.account) not in needed:
                installation.look_at(item.ref, Priority.CHECK)
