"""Which commit was a pull request's head, and when. A plain push leaves no timeline event."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from contracts.core.refs import Sha
from contracts.history.past import Commit, Past, Push, Pushes
from contracts.workflow.events import ForcePushed, Reviewed
from contracts.workflow.facts import Pull

SECOND = timedelta(seconds=1)


class Heads(NamedTuple):
    """Unless `proven`, the times of plain pushes are estimates."""

    first: Sha
    pushes: tuple[Push, ...]
    proven: bool


def heads_of(past: Past, pull: Pull, listed: Pushes, now: datetime) -> Heads:
    opened, end = past.subject.created_at, past.closed_at or now
    covered = listed.known_from is not None and listed.known_from <= opened
    if covered and pull.head_repo == past.subject.ref.repo:
        pushes = tuple(p for p in listed.by_branch.get(pull.branch, ()) if opened < p.at <= end)
        if not pushes or pushes[-1].after == pull.head:
            return Heads(pushes[0].before if pushes else pull.head, pushes, proven=True)
    return _estimated(past, pull, end)


def _estimated(past: Past, pull: Pull, end: datetime) -> Heads:
    """Force-pushes are on record. The commits that they replaced are not."""
    forced = [
        Push(event.at, event.before or event.after, event.after, event.account)
        for event in past.events
        if isinstance(event, ForcePushed) and event.after
    ]
    commits = list(past.commits) or [Commit(pull.head, past.subject.created_at)]
    if not forced:
        plain = _plain_pushes(past, commits[0].sha, commits[1:], past.subject.created_at, end)
        return Heads(commits[0].sha, tuple(plain), proven=len(commits) == 1)
    last, shas = forced[-1], [commit.sha for commit in commits]
    later = commits[shas.index(last.after) + 1 :] if last.after in shas else commits
    plain = _plain_pushes(past, last.after, later, last.at, end)
    return Heads(forced[0].before, (*forced, *plain), proven=False)


def _plain_pushes(
    past: Past, head: Sha, commits: list[Commit], start: datetime, end: datetime
) -> Iterator[Push]:
    """At the commit's date, but after reviews of the head before, and before its own."""
    reviews = [event for event in past.events if isinstance(event, Reviewed) and event.at >= start]
    at = start
    for place, commit in enumerate(commits):
        ahead = {each.sha for each in commits[place:]}
        at = max([at, commit.dated, *(r.at + SECOND for r in reviews if r.commit == head)])
        at = min([at, end, *(r.at for r in reviews if r.commit in ahead)])
        yield Push(at, head, commit.sha, past.subject.author)
        head = commit.sha
