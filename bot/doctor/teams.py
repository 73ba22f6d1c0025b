"""Whether the teams that a policy names can take a turn."""

from collections.abc import AsyncIterator

from bot.doctor.result import Result, warning
from bot.reading.repository import Repository
from bot.reading.team_facts import team_access
from contracts.policy.model import Policy

_FAULTS = {
    "hidden": (
        "cannot be read, or does not exist",
        "Check the spelling, and accept `members: read` in the installation.",
    ),
    "nobody": ("has no members", "Add some, or take it out of the policy."),
    "read": ("has nobody who can approve", "Give the team write access to the repository."),
}


async def check_teams(repo: Repository) -> AsyncIterator[Result]:
    policy = repo.policy
    for team in _teams_in(policy):
        access = await team_access(repo, team)
        must_approve = team in (*policy.operators, *policy.review.reviewers)
        if access != "write" and (access != "read" or must_approve):
            fault, fix = _FAULTS[access]
            yield warning(f"The team {team} {fault}.", fix)
    if policy.operators and not await repo.named_operators():
        message = "`operators` stands for nobody, so the admins are the operators."
        yield warning(message, "Add a login to it, or fix its teams.")


def _teams_in(policy: Policy) -> list[str]:
    routed = (route.next for route in policy.routes)
    names = {*policy.operators, *policy.review.reviewers, *routed, policy.signals.next or ""}
    return sorted(filter(policy.is_team, names))
