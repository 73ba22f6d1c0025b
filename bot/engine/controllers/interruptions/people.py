"""Everyone's needs, and who is told of each."""

from collections.abc import Iterable
from dataclasses import replace

from bot.engine.state.installation import Installation
from bot.engine.state.interruptions import Audience
from bot.reading.repository import MOST_MENTIONED, Repository
from contracts.report.findings import Finding
from contracts.workflow.actors import OPERATOR, is_bot
from handlers.interruptions.needs import Need, in_order, needs_in, turns_behind
from handlers.interruptions.person import Person, by_person


def repos_of(installation: Installation) -> list[Repository]:
    ours = (it for it in installation.repos.values() if it.swept_at and not it.archived)
    return [repo for repo in ours if installation.writes_only_in in (None, repo.id)]


async def needs_by_person(installation: Installation) -> dict[str, list[Need]]:
    """It costs a request only for an owner that stands for others, and only the first time."""
    state, now, needs = installation.interruptions, installation.gateway.now(), list[Need]()
    for repo in repos_of(installation):
        found = needs_in(
            repo.name, installation.index, repo.policy, _stalls(installation, repo), now
        )
        for owner in {need.owner for need in found}:
            known = state.audiences.get((repo.name, owner))
            if known is None or known.policy is not repo.policy:
                state.audiences[repo.name, owner] = await _audience(installation, repo, owner)
        needs += found
    return by_person(in_order(needs), lambda repo, owner: state.audiences[repo, owner].names)


def _stalls(installation: Installation, repo: Repository) -> list[Finding]:
    """Closing the report silences no turn, and a stopped agent's stall speaks for some."""
    state, index = installation.interruptions, installation.index
    speaking = (it for it in state.silenced.get(repo.id, ()) if turns_behind(it, index))
    return [*state.stalls.get(repo.id, ()), *speaking]


async def known_needs_of(installation: Installation, login: str) -> list[Need]:
    """With those of a team or of the operators, even where a shared name is told for them."""
    everyones = await needs_by_person(installation)
    names = (name for name in everyones if person_named(installation, name).is_among([login]))
    return in_order({(it.repo, it.key): it for name in names for it in everyones[name]}.values())


async def needs_of(installation: Installation, login: str) -> list[Need]:
    """The same, after asking GitHub again who stands behind each owner."""
    everyones = await needs_by_person(installation)
    read_audiences_again(installation, (it for each in everyones.values() for it in each))
    return await known_needs_of(installation, login)


def person_named(installation: Installation, name: str) -> Person:
    policies = {repo.name: repo.policy for repo in installation.repos.values()}
    is_shared = name == OPERATOR or "/" in name
    audiences = installation.interruptions.audiences.values() if is_shared else ()
    members = frozenset(login for it in audiences if name in it.names for login in it.members)
    return Person(name, policies, members)


def read_audiences_again(installation: Installation, needs: Iterable[Need]) -> None:
    known = installation.interruptions.audiences
    for key in known.keys() & {(need.repo, need.owner) for need in needs}:
        known[key] = replace(known[key], policy=None)


async def _audience(installation: Installation, repo: Repository, owner: str) -> Audience:
    policy, reached = repo.policy, {it.actor for it in installation.phone.channels.values()}
    if policy.is_agent_or_lane(owner):
        return Audience(policy, sorted(reached & {owner, *policy.agents_for(owner)}))
    named = [name.lower() for name in await repo.names_behind(owner)]
    names, members = list[str](), set(named)
    for name in named:
        team = await repo.members_to_tell(name)
        members.update(team)
        names += _for_team(name, team, repo, reached) if team else [name]
    if owner == OPERATOR and OPERATOR in reached:
        names = [OPERATOR, *(name for name in names if name in reached)]
    people = [it for it in names if not (is_bot(it) or policy.is_agent_or_lane(it))]
    hidden = frozenset() if repo.private else frozenset(members.difference(named))
    return Audience(policy, list(dict.fromkeys(people)), frozenset(members), hidden)


def _for_team(team: str, members: list[str], repo: Repository, reached: set[str]) -> list[str]:
    """An App's mention of a team does not always notify it, so its members are told too."""
    can_name = repo.private and len(members) <= MOST_MENTIONED
    each = [login for login in members if can_name or login in reached]
    spares_a_mention = len(each) == len(members) and not reached.isdisjoint(members)
    return each if spares_a_mention else [team, *each]
