"""Writing the check. Passes over items say how each stands; the commit's key combines them."""

import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import timedelta

from bot.engine.state.hints import HeadHint, MergeGroupHint
from bot.engine.state.installation import Installation
from bot.engine.state.keys import HeadKey, SweepKey
from bot.github import Deferred, Forbidden, GitHubError, Priority, check_runs
from bot.github.snapshots import LONGEST_LAG
from bot.reading.heads import Head, Judged
from bot.reading.repository import Repository
from contracts.core.refs import Sha
from contracts.review.model import Check
from contracts.snapshot import Snapshot
from contracts.workflow.facts import PULL
from handlers.fold.decide import Decision
from handlers.views.check import check_for

ASK_AGAIN = timedelta(seconds=10)
LONGEST_READ = 3600.0


@asynccontextmanager
async def around_commit(
    installation: Installation,
    repo: Repository,
    snapshot: Snapshot,
    decision: Decision,
    read_at: float,
    cause: Priority,
) -> AsyncIterator[None]:
    """A check that stops passing is written before the card, and one that passes after it."""
    if not snapshot.subject.is_pull:
        yield
        return
    judged = _judge(repo, snapshot, decision, read_at, cause)
    commits = _put(installation, repo, snapshot, judged)
    if judged.check and not judged.check.passes:
        _queue(installation, repo, commits)
        for sha in commits & judged.commits:
            if (head := repo.heads.by_sha.get(sha)) and head.passing:
                with suppress(GitHubError):  # The commit's key is queued, and tries again.
                    await write_check(installation, repo, HeadKey(repo.id, sha))
    final = replace(judged, final=True)
    try:
        yield
    except Forbidden:
        # The card can never be written, so the pull request is judged as one that has none.
        _queue(installation, repo, commits | repo.heads.put(snapshot.subject.ref.number, final))
        raise
    _queue(installation, repo, commits | repo.heads.put(snapshot.subject.ref.number, final))


def note(
    installation: Installation,
    repo: Repository,
    snapshot: Snapshot,
    decision: Decision,
    read_at: float,
    cause: Priority,
) -> None:
    """For a sweep, which queues nothing until it knows every pull request on a commit."""
    if snapshot.subject.is_pull:
        judged = _judge(repo, snapshot, decision, read_at, cause)
        repo.heads.touched |= _put(installation, repo, snapshot, judged)


def after_sweep(installation: Installation, repo: Repository) -> None:
    _queue(installation, repo, repo.heads.touched)
    repo.heads.touched.clear()
    repo.heads.tidy(before=time.monotonic() - LONGEST_READ)


def forget(installation: Installation, repo: Repository, number: int) -> None:
    _queue(installation, repo, repo.heads.put(number, Judged(time.monotonic())))


def follow_head(installation: Installation, repo: Repository, hint: HeadHint) -> None:
    head = repo.heads.by_sha.get(Sha(hint.sha)) or Head()
    for number in head.pulls:
        if hint.rerun:
            installation.look_at(repo.ref(number), Priority.CHECK)
        else:
            installation.look_at_checks(repo.ref(number))
    if hint.rerun:
        head.shown = None  # GitHub now waits for a new run, even if it says the same.
        _distrust_reads(installation, head)
        if not head.pulls:
            installation.queue.add(SweepKey(repo.id), Priority.COMMAND)


def queued_pull(hint: MergeGroupHint) -> int | None:
    """Only the branch's name tells which pull request a group ends with."""
    named = re.search(r"/pr-(\d{1,9})-[0-9a-f]+$", hint.ref)
    return int(named[1]) if named else None


async def write_check(installation: Installation, repo: Repository, key: HeadKey) -> None:
    if (head := repo.heads.by_sha.get(key.sha)) is None:
        return
    async with head.writing:
        check = head.owed()
        if check is None or (
            check.passes and not await _may_pass(installation, repo, key, head, check)
        ):
            return
        post = check_runs.post(
            installation.gateway, repo.name, key.sha, check, head.shown, _priority(head, check)
        )
        try:
            repo.heads.show(key.sha, await post)
            _distrust_reads(installation, head)
        except Deferred:
            raise  # Nothing was sent.
        except GitHubError:
            head.shown = None
            _distrust_reads(installation, head)
            raise
    # A push or a rejection may have crossed the write, and its webhook may be lost.
    for number in head.pulls if check.passes else ():
        installation.look_at(repo.ref(number), Priority.CHECK)


async def _may_pass(
    installation: Installation, repo: Repository, key: HeadKey, head: Head, check: Check
) -> bool:
    """Whether every pull request on the commit is known, and has had a pass of its own."""
    if not installation.loaded:
        repo.heads.touched.add(key.sha)
        return False
    unsure = {number for number, judged in head.pulls.items() if not judged.final}
    if not unsure:
        listed = await check_runs.open_pulls_at(installation.gateway, repo.node_id, key.sha)
        unsure = listed - head.pulls.keys()
    for number in unsure:
        installation.look_at(repo.ref(number), Priority.CHECK)
    if unsure:
        installation.queue.add_at(key, Priority.CHECK, installation.gateway.now() + ASK_AGAIN)
    return not unsure and head.owed() == check


def _judge(
    repo: Repository, snapshot: Snapshot, decision: Decision, read_at: float, cause: Priority
) -> Judged:
    record = decision.card.record
    if not snapshot.open or record.review is None:
        return Judged(read_at)
    check = check_for(record.review, snapshot, repo.policy, repo.in_force.usable)
    group = snapshot.facts[PULL.name].queued_as
    return Judged(read_at, check, snapshot.head, group, enrolled=record.enrolled, cause=cause)


def _put(
    installation: Installation, repo: Repository, snapshot: Snapshot, judged: Judged
) -> set[Sha]:
    commits = repo.heads.put(snapshot.subject.ref.number, judged)
    if judged.head and judged.head in commits:
        head = repo.heads.by_sha[judged.head]
        settled = head.known_until is None or head.known_until <= installation.gateway.now()
        if settled and not head.writing.locked():
            repo.heads.show(judged.head, snapshot.check)
    return commits


def _distrust_reads(installation: Installation, head: Head) -> None:
    head.known_until = installation.gateway.now() + LONGEST_LAG


def _queue(installation: Installation, repo: Repository, commits: set[Sha]) -> None:
    for sha in commits:
        if (head := repo.heads.by_sha.get(sha)) is None:
            continue
        if check := head.owed():
            installation.queue.add(HeadKey(repo.id, sha), _priority(head, check))
        elif head.writing.locked():  # What is being written is no longer what is wanted.
            installation.queue.add(HeadKey(repo.id, sha), Priority.CHECK)


def _priority(head: Head, check: Check) -> Priority:
    """A missing check blocks as a waiting one does, so a backlog of them must not use the quota."""
    if head.may_be_passing and not check.passes:
        return Priority.RETRACTION
    if all(judged.cause == Priority.OUTSIDER for judged in head.pulls.values()):
        return Priority.OUTSIDER
    idle = not any(judged.enrolled for judged in head.pulls.values())
    never_written = head.shown is None and head.known_until is None
    return Priority.REPORT if idle and never_written and not check.conclusion else Priority.CHECK
