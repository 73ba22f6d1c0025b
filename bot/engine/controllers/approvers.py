"""The App hears no webhook when someone loses access or leaves a team, so each sweep asks again."""

from bot.engine.state.installation import Installation
from bot.github import Priority
from bot.reading.repository import Repository
from handlers.review.approvers import rests_on_operators, still_counts
from handlers.review.gate import BY_PEOPLE, tally


async def recheck(installation: Installation, repo: Repository) -> None:
    """One list of collaborators answers for every passing pull request, and is kept a while."""
    for item in list(installation.index.in_repo(repo.name)):
        review = item.record.review
        if item.closed_at or review is None or not (count := tally(review, repo.policy)).passes:
            continue
        for verdict in (each for each in count.approvals if each.voice in BY_PEOPLE):
            role = await repo.people.permission(repo.name, verdict.account)
            operators = await _operators(repo) if rests_on_operators(verdict, role) else []
            if not still_counts(verdict, role, operators):
                installation.look_at(item.ref, Priority.CHECK)


async def _operators(repo: Repository) -> list[str]:
    names = await repo.named_operators()
    return [*names, *[login for name in names for login in await repo.members(name) or ()]]
