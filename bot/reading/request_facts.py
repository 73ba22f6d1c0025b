"""What the rules ask about requests: where one goes, its code, and its answer."""

from typing import TYPE_CHECKING

from bot.reading.repository import Repository
from bot.reading.team_facts import team_access
from contracts.core.refs import ItemRef
from contracts.core.text import as_code, one_line
from contracts.requests.answer_codes import free_code
from contracts.requests.model import QUOTED_ANSWER, Answer, Home
from contracts.workflow.actors import OPERATOR
from handlers.core.teams import STAFFED
from handlers.requests.state import codes_in_use, question_of

if TYPE_CHECKING:
    from bot.reading.facts import Asked


async def home(asked: "Asked", names: str) -> Home:
    here, wanted = asked.repo, asked.repo.policy.home
    fallback = here.name if here.has_issues else None
    if wanted is None or wanted == here.name:
        return Home(repo=fallback)
    there = asked.cache.repo_named(wanted)
    if there is None:
        why = "is not served by the App"
    else:
        why = unfit(there, here) or await _shuts_out(there, here, names.split())
    if why:
        return Home(repo=fallback, why_not=f"The policy's home, {as_code(wanted)}, {why}.")
    return Home(repo=wanted)


def unfit(home: Repository, here: Repository) -> str:
    if home.archived or not home.has_issues:
        return "takes no issues"
    return "is public, and this repository is private" if here.private and not home.private else ""


async def _shuts_out(home: Repository, here: Repository, names: list[str]) -> str:
    for name in names:
        if here.policy.is_agent_or_lane(name):
            if not home.policy.is_agent_or_lane(name):
                return f"has no {as_code(name)} in its own policy"
        elif here.policy.is_team(name):
            needed = ("write",) if home.private else STAFFED
            if await team_access(home, name) not in needed:
                return f"gives nobody in {as_code(name)} write access"
        elif name != OPERATOR and home.private:
            permission = await home.people.permission(home.name, name)
            if permission in ("none", "missing", "hidden"):
                return f"cannot be read by {as_code(name)}"
    return ""


async def unused_code(asked: "Asked", about: str) -> str | None:
    seed, *held = about.split()
    return free_code(seed, codes_in_use(asked.cache.index, asked.snapshot.subject.ref) | {*held})


async def answer(asked: "Asked", name: str) -> Answer | None:
    """The ledger keeps this, so the words of a private answer are held back here."""
    ref = ItemRef.parse(name)
    item, home = asked.cache.index.get(ref), asked.cache.repo_named(ref.repo)
    question = question_of(item.record) if item else None
    if not (home and question and question.answer):
        return None
    hidden = home.private and not asked.repo.private
    quoted = "" if hidden else one_line(question.answer.text, QUOTED_ANSWER)
    return question.answer.evolve(text=quoted)
