"""A policy in plain words, and the ways in which it leaves nobody to approve.

`by_code` names the people who have an answer token or a Telegram chat.
"""

from collections.abc import Collection, Iterable, Iterator

from contracts.core.text import span
from contracts.policy.model import Policy
from contracts.workflow.actors import OPERATOR, is_bot
from handlers.core.addressees import shared_with_people

WAYS_OUT = (
    "Give one a token in WAKELINE_ANSWER_TOKEN where the App runs, list another operator, or set "
    "`review: {self: attested}`, which takes an account's word for who is speaking."
)


def meaning(policy: Policy, by_code: Collection[str]) -> dict[str, str]:
    """Sentences, by their topic."""
    topics = {
        "agents": _agents(policy),
        "routes": _routes(policy),
        "reviews": [f"Go to whoever is asked, or else to {_reviewers(policy)}."],
        "approval": _approval(policy, by_code),
        "merging": [_merging(policy)],
        "stalls": _stalls(policy),
        "quiet": _quiet(policy),
    }
    return {topic: text for topic, parts in topics.items() if (text := " ".join(parts))}


def nobody_to_approve(policy: Policy, by_code: Collection[str]) -> str | None:
    """Only an operator can approve a change to the policy, so one without any is locked in."""
    operators = policy.operators or shared_with_people(policy)
    if not operators or policy.operator_teams:
        return None
    people = [name for name in operators if not is_bot(name)]
    if not people:
        return "Every operator is a bot, so nobody can approve a change to this file."
    if policy.review.self == "attested" or set(people) & set(by_code):
        return None
    if not (free := [name for name in people if not policy.agents_on(name)]):
        unless = "" if policy.operators else ", unless there is another admin"
        return f"No operator can approve{unless}: agents use the account of {_all(people)}."
    return None if free[1:] else f"Nobody can approve a change that {free[0]} makes to this file."


def _agents(policy: Policy) -> Iterator[str]:
    for name, agent in policy.actors.items():
        lanes = f", and takes work from {_all(agent.lanes)}" if agent.lanes else ""
        role = ", a coordinator," if agent.role == "coordinator" else ""
        yield f"{name}{role} posts as {_all(agent.accounts, 'or')}{lanes}."
    if not policy.actors:
        yield "None. No bot's command counts."


def _routes(policy: Policy) -> Iterator[str]:
    for number, route in enumerate(policy.routes):
        if not route.labels:
            yield f"Any {'other ' * bool(number)}item with no owner goes to {route.next}."
            return
        yield f"An item labelled {_all(route.labels, 'or')} goes to {route.next}."


def _reviewers(policy: Policy) -> str:
    named = [name for name in policy.review.reviewers if name != OPERATOR]
    return ", then ".join([*named, _operators(policy)])


def _approval(policy: Policy, by_code: Collection[str]) -> Iterator[str]:
    review, attested = policy.review, policy.review.self == "attested"
    if review.approvals:
        people = f"{review.humans} of them from people" if review.approvals > 1 else "from a person"
        count = f"{review.approvals} approval{'s' * (review.approvals > 1)}"
        yield f"A commit needs {count}, {people if review.humans else 'from people or agents'}."
    else:
        yield "None is needed, except an operator's for this file and `paths`."
    yield "A review counts from anyone with write access who is no author."
    for login in shared_with_people(policy):
        yield f"Agents use the account {login}, so its reviews do not count."
        if attested and login in (policy.operators or [login]):
            yield f"`/approve SHA as={login}` does, whoever types it."
    if attested:
        yield "An author may approve with `/approve SHA`."
    if by_code:
        yield f"{_all(sorted(by_code))} can approve in the inbox or by code."


def _merging(policy: Policy) -> str:
    which = "any other" if policy.merge.by else "an"
    mergers = _all([*policy.merge.by, _operators(policy)])
    return f"By {mergers}. A merge by {which} agent is reported."


def _stalls(policy: Policy) -> Iterator[str]:
    times = policy.durations
    yield f"An agent has {span(times.respond_agent)} to act, and a person {span(times.respond)}."
    yield f"What stalls is told to its owner, or else to {_operators(policy)}."


def _quiet(policy: Policy) -> Iterator[str]:
    usual = _hours(policy, "")
    yield f"No messages {usual}." if usual else "No quiet hours: set `timezone` to have them."
    for login in policy.people:
        if (own := _hours(policy, login)) != usual:
            yield f"For {login}: {own or 'none'}."


def _hours(policy: Policy, login: str) -> str:
    quiet = policy.quiet_hours(login)
    return f"from {quiet.start:%H:%M} to {quiet.end:%H:%M}, {quiet.zone} time" if quiet else ""


def _operators(policy: Policy) -> str:
    return _all(policy.operators) or "the repository's admins"


def _all(names: Iterable[str], word: str = "and") -> str:
    *first, last = list(names) or [""]
    return f"{', '.join(first)} {word} {last}" if first else last
