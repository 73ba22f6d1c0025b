"""What the stall report and `wakeline audit` both need to know about a repository."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.reading import scan as survey
from bot.reading.cache import Watcher
from bot.reading.repository import Repository
from contracts.core.refs import ItemRef
from contracts.core.text import code
from contracts.policy.model import PolicyProblem
from contracts.report.findings import Code, Finding
from contracts.workflow.actors import OPERATOR
from contracts.workflow.labels import Family, Kind, Label
from handlers.report.rows import Row, rows_of
from handlers.review.findings import ungated
from handlers.views.report import Readers

MOST_PROBLEMS = 5


@dataclass(frozen=True)
class Audit:
    rows: list[Row]
    readers: Readers
    open_items: int
    unread: dict[ItemRef, Exception]


async def audit_of(watcher: Watcher, name: str, progress: Callable[[int, int], None]) -> Audit:
    repo = await watcher.watch(name)
    unread = await survey.load(watcher, [repo], progress)
    items = watcher.index.in_repo(repo.name)
    found = [finding for item in items for finding in watcher.findings_of(repo, item)]
    own = [*own_findings(watcher, repo), *await _ungated(watcher, repo)]
    rows = rows_of([*own, *found], watcher.index)
    open_items = sum(item.closed_at is None and not item.ignored for item in items)
    return Audit(rows, readers_of(watcher, repo), open_items, unread)


async def _ungated(watcher: Watcher, repo: Repository) -> list[Finding]:
    """Without the App there is no check to require. Its report is the sign that it is there."""
    gate, policy = repo.gate, repo.policy
    if policy.gate == "advisory" or gate is None or gate.classic or gate.hidden or any(gate.apps):
        return []
    label = Label(Family.TYPE, Kind.REPORT).name(policy.labels)
    reports = await repo.reports.read(watcher.app_in(repo), label)
    since = min((report.created_at for report in reports), default=None)
    return [ungated(gate.branch, bool(gate.apps), since, policy)] if since else []


def own_findings(watcher: Watcher, repo: Repository) -> list[Finding]:
    """The findings that are about the repository, and about no item in it."""
    now = watcher.gateway.now()
    problems = repo.in_force.problems[:MOST_PROBLEMS]
    return [
        *(_bad_policy(watcher, repo, problem) for problem in problems),
        *(gap for gap in repo.gaps.values() if gap.holds_at(now)),
    ]


def readers_of(watcher: Watcher, repo: Repository) -> Readers:
    public = frozenset(each.name for each in watcher.repos.values() if not each.private)
    return Readers(repo.name, repo.policy, public)


def _bad_policy(watcher: Watcher, repo: Repository, problem: PolicyProblem) -> Finding:
    in_force = repo.in_force
    source = in_force.source or repo.name
    place = code(f"{problem.path}:{problem.line}" if problem.line else problem.path)
    if source != repo.name:
        place += f" in {code(source)}"
    message, fix = problem.message, problem.fix
    holder = watcher.repo_named(source)
    if problem.line and holder and holder.private and not repo.private:
        message, fix = "It is not valid.", "Run `wakeline policy check` in that repository."
    since = in_force.broken_since or watcher.gateway.now()
    return Finding(
        code=Code.BAD_POLICY,
        item=None,
        about=f"{source} {problem.line}",
        since=since,
        counts_from=since,
        owner=OPERATOR,
        what=f"{place}: {message} {in_force.meanwhile}",
        mend=fix,
    )
