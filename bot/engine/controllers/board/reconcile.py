"""Keeping a board in step. Nothing that goes wrong here holds up labels or checks."""

from dataclasses import replace

import structlog

from bot.engine.state.installation import Installation
from bot.engine.state.keys import BoardKey, ItemKey, LocateKey, ReportKey
from bot.github import GitHubError, Priority, document
from bot.github.board import completing
from bot.github.nodes import absent, present, ref_of
from bot.reading.repository import Repository
from contracts.board.model import Layout
from contracts.core.text import plain
from contracts.report.findings import Summary
from handlers.board.projection import changes
from handlers.report.findings import unusable_board

log = structlog.get_logger()


async def look_at_board(installation: Installation, repo: Repository) -> None:
    """A sweep's one request for the board."""
    link = repo.board
    was_in_use = link.in_use
    link.read_only = installation.permissions.get("organization_projects") == "read"
    if installation.swept:
        link.keep_only({item.ref.number for item in installation.index.in_repo(repo.name)})
    try:
        await link.refresh(installation.gateway)
    except GitHubError as error:
        log.info("board not read", repo=repo.name, reason=str(error))
    if link.in_use and not was_in_use:
        repo.fully_swept_at = None  # Meanwhile, items were read without their entries.
    report_problem(installation, repo)


async def keep_board(installation: Installation, repo: Repository, _: BoardKey) -> None:
    """Create what the board lacks, and queue the items whose entries are not as they should be."""
    try:
        await _complete(installation, repo)
    finally:
        report_problem(installation, repo)
    if layout := repo.board.writable(installation.gateway.now()):
        for item in installation.index.in_repo(repo.name):
            tracked = installation.tracked.get(item.ref)
            if tracked and tracked.writable and _is_out_of_place(item, repo, layout):
                installation.queue.add(ItemKey(repo.id, item.ref.number), Priority.BOARD)


async def _complete(installation: Installation, repo: Repository) -> None:
    link, gateway = repo.board, installation.gateway
    if not ((layout := link.writable(gateway.now())) and any(completing(layout))):
        return
    # Repositories share boards, and options sent from an old reading would drop the newer ones.
    async with installation.completing_board:
        await link.refresh(gateway)
        if link.layout and (mutations := list(completing(link.layout))):
            results = await gateway.mutate(mutations, priority=Priority.BOARD)
            await link.refresh(gateway)
            link.judge(results, gateway.now())


def _is_out_of_place(item: Summary, repo: Repository, layout: Layout) -> bool:
    entry = repo.board.entries.get(item.ref.number)
    if entry is None:
        return item.closed_at is None
    return bool(changes(item.record, replace(entry, just_moved=False), layout, repo.policy))


def report_problem(installation: Installation, repo: Repository) -> None:
    """Says it once, in the log and in the stall report."""
    problem, known = repo.board.problem, repo.gaps.get("board")
    what = problem and plain(str(problem).replace("`", ""), 300)
    if what == (known and known.what):
        return
    if problem and what:
        log.warning("board unusable", repo=repo.name, reason=str(problem), fix=problem.fix)
        # GitHub does not say since when, and a restart must not rewrite the report.
        since = installation.app.installed_at or installation.started_at
        repo.gaps["board"] = unusable_board(what, problem.fix, since)
    else:
        del repo.gaps["board"]
    installation.queue.add(ReportKey(repo.id), Priority.REPORT)


def follow_entry(installation: Installation, item_id: str) -> None:
    repos = [repo for repo in installation.repos.values() if repo.board.in_use]
    for repo in repos:
        if number := repo.board.numbers.get(item_id):
            installation.queue.add(ItemKey(repo.id, number), Priority.COMMAND)
            return
    if repos:
        installation.queue.add(LocateKey(item_id), Priority.WAKE)


async def locate(installation: Installation, key: LocateKey) -> None:
    """For the entry of an item that is not indexed, such as one that was closed long ago."""
    variables = {"ids": [key.item_id]}
    data = await installation.gateway.query(document("locate"), variables, tolerate=absent("items"))
    for ref in map(ref_of, present(data["items"])):
        if (repo := installation.repo_named(ref.repo)) and repo.board.in_use:
            installation.look_at(ref, Priority.COMMAND)
