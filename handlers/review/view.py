"""The lines about a review, which the card and the check share."""

from collections.abc import Iterator

from contracts.core.refs import changes_url, short
from contracts.core.text import as_code
from contracts.policy.model import POLICY_PATH, Policy
from contracts.record import Record, Subject
from contracts.review.model import Review, Verdict
from contracts.snapshot import Snapshot
from handlers.core.addressees import approval_for, as_name_for
from handlers.review.carrying import as_read
from handlers.review.gate import Tally, tally

_APPROVER_NOTES = {
    "person": "",
    "attested": " (self-attested)",
    "agent": " (an agent: evidence, not a person's word)",
    "author": " (an author)",
    "shared": " (an account that agents share)",
    "nobody": " (no write access)",
}
_DOUBTS = {
    "unproven": "nothing proves that it was the head then",
    "force-push": "the branch was force-pushed since",
    "base-change": "the base changed since",
    "rebuilt": "the card was tampered with since",
}
_STRANDED = (
    "**Nobody is left who can approve it.** Give someone else the access, approve by code, "
    f"or set `review: {{self: attested}}` in `{POLICY_PATH}` so that an author's `/approve` counts."
)
MOST_NAMED = 10


def details(record: Record, snapshot: Snapshot, policy: Policy) -> list[str]:
    if (review := record.review) is None or record.terminal:
        return []
    if review.no_policy:
        return [f"**Missing:** a valid `{POLICY_PATH}`. Until then no approval counts."]
    count = tally(review, policy)
    lines = list(review_lines(review, count, snapshot.url))
    if count.passes or count.fails or review.stranded:
        return lines
    how = how_to_approve(review, snapshot.subject, policy)
    if (
        how.startswith("/")
        and as_name_for(record.owner, policy)
        and record.owner != review.reviewer
    ):
        return lines  # The card's commands get its owner's `as=`.
    return [*lines, f"To approve: `{how}`" if how.startswith("/") else how]


def how_to_approve(review: Review, pull: Subject, policy: Policy) -> str:
    """For its reviewer. The command has that one's `as=`."""
    reader = review.reviewer
    how, as_name = approval_for(reader, pull, review, policy), as_name_for(reader, policy)
    return f"{how} as={as_name}" if as_name and how.startswith("/") else how


def review_lines(review: Review, count: Tally, pull_url: str) -> Iterator[str]:
    for problem in review.changes.problems if review.changes else ():
        place = f"{as_code(problem.path)}, line {problem.line}"
        yield f"**Breaks the policy:** {place}: {problem.message} Fix: {problem.fix}"
    yield from (f"**Blocks:** {_verdict_text(verdict)}" for verdict in count.rejections)
    yield from (f"**Counts:** {_verdict_text(verdict)}" for verdict in count.approvals)
    yield from (f"**Does not count:** {_verdict_text(verdict)}" for verdict in count.unheard)
    yield from (f"**Stale:** {_stale(verdict, review, pull_url)}" for verdict in count.stale)
    if review.pushers and not count.passes:
        yield f"**Also authors, since they pushed changes:** {_listed(review.pushers)}"
    if wanted := missing(count):
        yield f"**Missing:** {wanted}{_why_an_operator(review) if count.operator_missing else ''}"
    if review.stranded:
        yield _STRANDED


def _listed(accounts: tuple[str, ...]) -> str:
    more = len(accounts) - MOST_NAMED
    return ", ".join(map(as_code, accounts[:MOST_NAMED])) + (
        f" and {more} more" if more > 0 else ""
    )


def missing(count: Tally) -> str:
    people, others = count.people_missing, count.others_missing
    wanted = []
    if count.operator_missing:
        wanted.append("an operator's approval")
        people, others = (people - 1, others) if people else (0, max(others - 1, 0))
    if people:
        wanted.append("a person's approval" if people == 1 else f"{people} approvals by people")
    if others:
        wanted.append(f"{others} approval{'s' * (others > 1)} by anyone")
    return " and ".join(wanted)


def _why_an_operator(review: Review) -> str:
    if review.changes and review.changes.protected:
        return f", since it changes {as_code(review.changes.protected)}"
    return ", since its list of files is too long to read"


def _verdict_text(verdict: Verdict) -> str:
    deed = "approved" if verdict.approves else "rejected"
    linked = f"[{deed}]({verdict.url})" if verdict.url else deed
    read = as_read(verdict)
    what = as_code(short(read)) if read else "an unknown commit"
    return f"{as_code(verdict.by)} {linked} {what}{_APPROVER_NOTES[verdict.voice]}{_since(verdict)}"


def _since(verdict: Verdict) -> str:
    if verdict.sha is None or verdict.sha == as_read(verdict):
        return ""
    now = as_code(short(verdict.sha))
    if verdict.approves:
        return f", and {now} makes the same change"
    return f", and {now} adds no work of its own"


def _stale(verdict: Verdict, review: Review, pull_url: str) -> str:
    if verdict.sha is None or verdict.sha == review.head:
        return f"{_verdict_text(verdict)}, but {_DOUBTS[verdict.void or 'base-change']}"
    compare = changes_url(pull_url, verdict.sha, review.head)
    return f"{_verdict_text(verdict)} ([what changed since]({compare}))"
