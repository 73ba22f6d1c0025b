"""The App hears no webhook when someone loses access or leaves a team, so each sweep asks again."""

from bot.engine.state.installation import Installation
from bot.github import Priority
from bot.reading.repository import Repository
from contracts.review.model import Verdict
from contracts.workflow.actors import WRITE_ACCESS
from handlers.review.gate import BY_PEOPLE, tally


async def recheck(installation: Installation, repo: Repository) -> None:
    """One list of collaborators answers for every passing pull request, and is kept a while."""
    for item in list(installation.index.in_repo(repo.name)):
        review = item.record.review
        if item.closed_at or review is None or not (count := tally(review, repo.policy)).passes:
            continue
        for verdict in (each for each in count.approvals if each.voice in BY_PEOPLE):
            if not await _still_counts(verdict, repo):
                installation.look_at(item.ref, Priority.CHECK)


async def _still_counts(verdict: Verdict, repo: Repository) -> bool:
    role = await repo.people.permission(repo.name, verdict.account)
    if role not in WRITE_ACCESS or not verdict.operator:
        return role in WRITE_ACCESS
    if not (names := await repo.named_operators()):
        return role == "admin"
    members = [login for name in names for login in await repo.members(name) or ()]
    return verdict.account in (*names, *members)
