"""Answering what rules ask about a team."""

from bot.reading.repository import Repository
from contracts.workflow.teams import Access, access_among

MOST_ASKED = 30
"""Members asked about one by one, where the repository's writers cannot be listed."""


async def is_member(repo: Repository, about: str) -> bool:
    team, _, login = about.partition(" ")
    return login in (await repo.members(team) or ())


async def team_access(repo: Repository, about: str) -> Access:
    team, *without = about.split()
    if (members := await repo.members(team)) is None:
        return "hidden"
    left = [login for login in members if login not in without]
    writers = await repo.people.writers(repo.name)
    if writers or not left:
        return access_among(left, writers)
    for login in left[:MOST_ASKED]:
        role = await repo.people.permission(repo.name, login)
        if role in ("admin", "write", "hidden"):
            return "hidden" if role == "hidden" else "write"
    return "read"
