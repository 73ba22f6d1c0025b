"""What the stall report and `wakeline audit` both need to know about a repository."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bot.reading import scan
from bot.reading.cache import Cache
from bot.reading.repository import Repository
from contracts.core.refs import ItemRef
from contracts.policy.model import PolicyProblem
from contracts.report.findings import Finding
from contracts.report.model import ReportIssue
from contracts.workflow.labels import Family, Kind, Label
from handlers.escalation.stopped import stall_of, stops_in
from handlers.report.findings import bad_policy
from handlers.report.rows import Row, rows_of
from handlers.report.state import silence, the_report
from handlers.review.findings import ungated
from handlers.views.report import Readers

MOST_PROBLEMS = 5


@dataclass(frozen=True)
class Audit:
    rows: list[Row]
    readers: Readers
    open_items: int
    unread: dict[ItemRef, Exception]


async def audit_of(cache: Cache, name: str, progress: Callable[[int, int], None]) -> Audit:
    repo = await cache.add_repo(name)
    unread = await scan.load(cache, [repo], progress)
    rows = rows_of(_findings(cache, repo, await _reports(cache, repo)), cache.index)
    items = cache.index.in_repo(repo.name)
    open_items = sum(item.closed_at is None and not item.ignored for item in items)
    return Audit(rows, readers_of(cache, repo), open_items, unread)


async def unsilenced(cache: Cache, repo: Repository) -> list[Finding]:
    """Of a repository that is loaded: the stalls that its report should list."""
    reports = await _reports(cache, repo)
    found = _findings(cache, repo, reports)
    silenced = silence(the_report(reports), found)
    return [finding for finding in found if finding not in silenced]


async def _reports(cache: Cache, repo: Repository) -> Sequence[ReportIssue]:
    label = Label(Family.TYPE, Kind.REPORT).name(repo.policy.labels)
    reports = await repo.reports.read(cache.app_in(repo), label)
    _mark_older(cache, repo, reports)
    return reports


def _findings(cache: Cache, repo: Repository, reports: Sequence[ReportIssue]) -> list[Finding]:
    found = (it for item in cache.index.in_repo(repo.name) for it in cache.findings_of(repo, item))
    return [*own_findings(cache, repo), *_ungated(repo, reports), *found]


def _mark_older(cache: Cache, repo: Repository, reports: Sequence[ReportIssue]) -> None:
    """GitHub does not tell a personal token when the App was installed, and the report does."""
    dates = (report.state.installed_at for report in reports if report.state)
    installed_at = max(filter(None, dates), default=None)
    for item in cache.index.in_repo(repo.name):
        if installed_at and (item.closed_at or item.subject.created_at) < installed_at:
            cache.index.put(replace(item, predates_app=True))


def _ungated(repo: Repository, reports: Sequence[ReportIssue]) -> list[Finding]:
    """Without the App there is no check to require. Its report is the sign that it is there."""
    since = min((report.created_at for report in reports), default=None)
    finding = ungated(repo.gate, None, since, repo.policy)
    return [finding] if finding else []


def own_findings(cache: Cache, repo: Repository) -> list[Finding]:
    """The findings that are about the repository, and about no item in it."""
    now = cache.gateway.now()
    problems = repo.in_force.problems[:MOST_PROBLEMS]
    return [
        *(_bad_policy(cache, repo, problem) for problem in problems),
        *(gap for gap in repo.gaps.values() if gap.holds_at(now)),
        *stopped_agents(cache, repo),
    ]


def stopped_agents(cache: Cache, repo: Repository) -> list[Finding]:
    index, policy, now = cache.index, repo.policy, cache.gateway.now()
    stops = (it for it in stops_in(repo.name, index, policy) if it.silence.counts_from <= now)
    return [stall_of(stop, index, policy, readers_of(cache, repo).may_see) for stop in stops]


def readers_of(cache: Cache, repo: Repository) -> Readers:
    public = frozenset(each.name for each in cache.repos.values() if not each.private)
    return Readers(repo.name, repo.policy, public)


def _bad_policy(cache: Cache, repo: Repository, problem: PolicyProblem) -> Finding:
    in_force = repo.in_force
    source = in_force.source or repo.name
    holder, since = cache.repo_named(source), in_force.broken_since or cache.gateway.now()
    hide = bool(holder and holder.private and not repo.private)
    return bad_policy(problem, source, repo.name, in_force.meanwhile, since, hide=hide)
