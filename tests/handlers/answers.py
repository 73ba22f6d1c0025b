"""How the repository in memory answers the facts that rules ask for."""

from contracts.claims.model import (
    BLOCKING,
    HELD,
    LAST_BUSY,
    LAST_PUSHES,
    REJECTION,
    SUB_ISSUES,
    Blocking,
    Claimant,
    PushesTo,
)
from contracts.core.refs import ItemRef
from contracts.requests.answer_codes import free_code
from contracts.requests.model import ANSWER, FREE_CODE, HOME, UPTAKE, Home
from contracts.review.model import CHANGES, HOLDERS, IN_PLACE, PUSHERS, WRITERS, Changes
from contracts.review.same_change import BEFORE_MERGES, FULL_SHA, SAME_CHANGE
from contracts.runs.model import HOLDS, HOLDS_AT_START, RELATED_RUNS
from contracts.workflow.escalation import LAST_ACTED, MAKER
from contracts.workflow.evidence import EVIDENCE, Evidence, Link
from contracts.workflow.facts import BRIEF, HEALTHY, ITEM, PERMISSION, WAITS_ON, OtherItem
from contracts.workflow.teams import MEMBER, TEAM, access_among
from handlers.claims.holders import holders_of, linked_tasks
from handlers.claims.state import held_by, last_busy, rejection_of
from handlers.core.briefs import brief_of
from handlers.fold.findings import is_healthy
from handlers.requests.state import codes_in_use, question_of, uptake
from handlers.runs.related import holds_on, related, tally_of


def other_item(item, name):
    ref = ItemRef.parse(name)
    if (other := item.repo.items.get(ref)) is None:
        return OtherItem(ref=ref, status="missing")
    unmerged = other.subject.is_pull and other.ending not in (None, "merged")
    status = "unmerged" if unmerged else other.ending or "open"
    return OtherItem(ref=ref, status=status, closed_at=other.closed_at)


def evidence(item, spelt):
    link = Link.parse(spelt)
    other = item.repo.items.get(ItemRef(link.repo, int(link.id))) if link.kind == "item" else None
    if other is None:
        kind = "pull" if link.kind == "item" else link.kind
        return Evidence(kind=kind, repo=link.repo, id=link.id, exists=False)
    kind, merged = "pull" if other.subject.is_pull else "issue", other.ending == "merged"
    return Evidence(kind=kind, repo=link.repo, id=link.id, merged=merged, closed_at=other.closed_at)


def held(item, claimant):
    tasks = held_by(item.repo.index, Claimant.parse(claimant).actor)
    return sum(task.ref != item.ref for task in tasks)


def last_pushes(item, which):
    pull, until = PushesTo.parse(which)
    return {by: at for at, by in item.repo.items[pull].pushes if at <= (until or at)}


def unused_code(item, about):
    seed, *taken = about.split()
    return free_code(seed, codes_in_use(item.repo.index, item.ref) | {*taken})


def answer(item, name):
    question = question_of(item.repo.items[ItemRef.parse(name)].record)
    return question and question.answer


def healthy(item, name):
    repo = item.repo
    return is_healthy(repo.index.get(ItemRef.parse(name)), repo.index, repo.policy, repo.now)


def rejection(item, name):
    return rejection_of(item.repo.index.get(ItemRef.parse(name)), item.repo.policy)


def holders(pull, _):
    tasks = linked_tasks(pull.repo.index, pull.ref, pull.fact.closes)
    return holders_of(pull.subject, tasks, pull.repo.policy)


def maker(item, name):
    pull = item.repo.index.get(ItemRef.parse(name))
    return pull.record.review.maker if pull and pull.record.review else None


def blocking(item, _):
    """A test makes a parent with `item.set(SUB_ISSUES, items)`, and `IS_PARENT`."""
    parts = (other_item(item, str(each.ref)) for each in item.facts.get(SUB_ISSUES.name, ()))
    still_open = [each for each in parts if each.status == "open"]
    return Blocking(
        items=(*item.facts["blockers"], *still_open),
        hidden="blockers" in item.facts["hidden"],
        sub_issues=[each.ref for each in still_open],
    )


def others(item):
    return related(item.ref, item.fact.closes if item.subject.is_pull else (), item.repo.index)


def holds(item, _):
    return holds_on(item.ref, others(item), item.repo.index, item.repo.now)


def member(item, about):
    name, _, login = about.partition(" ")
    return login in item.repo.teams.get(name, ())


def team(item, about):
    name, *without = about.split()
    members = item.repo.teams.get(name)
    writers = [login for login, role in item.repo.roles.items() if role in ("admin", "write")]
    return access_among(members and set(members) - set(without), writers)


ANSWERS = {
    ANSWER.name: answer,
    BEFORE_MERGES.name: lambda *_: (),
    BLOCKING.name: blocking,
    BRIEF.name: lambda item, _: brief_of(item.body, item.ref.repo),
    CHANGES.name: lambda *_: Changes(),
    EVIDENCE.name: evidence,
    FREE_CODE.name: unused_code,
    FULL_SHA.name: lambda *_: None,
    HEALTHY.name: healthy,
    HELD.name: held,
    HOLDERS.name: holders,
    HOLDS.name: holds,
    HOLDS_AT_START.name: holds,
    HOME.name: lambda item, _: Home(repo=item.ref.repo),
    IN_PLACE.name: lambda pull, _: pull.pushes[-1][0],
    ITEM.name: other_item,
    LAST_ACTED.name: lambda item, agent: item.repo.index.last_acted(agent),
    LAST_BUSY.name: lambda item, lane: last_busy(item.repo.index, lane, item.repo.now),
    LAST_PUSHES.name: last_pushes,
    MAKER.name: maker,
    MEMBER.name: member,
    PERMISSION.name: lambda item, login: item.repo.roles.get(login, "missing"),
    PUSHERS.name: lambda pull, _: sorted({by for _, by in pull.pushes} - {pull.subject.author}),
    REJECTION.name: rejection,
    RELATED_RUNS.name: lambda item, _: tally_of(others(item)),
    SAME_CHANGE.name: lambda *_: False,
    TEAM.name: team,
    UPTAKE.name: lambda item, about: uptake(item.repo.index, item.ref, about),
    WAITS_ON.name: lambda item, name: item.repo.index.reachable(ItemRef.parse(name)),
    WRITERS.name: lambda item, _: {n: it for n, it in item.repo.roles.items() if it != "read"},
}
