"""Whose work a pull request is, going by the claims on its tasks."""

from collections.abc import Iterable

from contracts.claims.model import Claim, Work
from contracts.core.refs import ItemRef
from contracts.policy.model import Policy
from contracts.record import Record, Subject
from contracts.report.findings import Summary
from contracts.review.model import Holders
from contracts.snapshot import Snapshot
from contracts.workflow.facts import LINKED_PULLS
from handlers.claims.state import work_of
from handlers.core.index import Index


def linked_tasks(index: Index, pull: ItemRef, closes: Iterable[ItemRef]) -> list[Record]:
    """Those that handed it off, and then those that it says it closes."""
    waiting = filter(None, map(index.get, index.waiters(pull)))
    handed_off = [item for item in waiting if pull in work_of(item.record).pulls]
    return [item.record for item in (*handed_off, *filter(None, map(index.get, closes)))]


def holders_of(pull: Subject, tasks: Iterable[Record], policy: Policy) -> Holders:
    works = [task.work for task in tasks if task.work]
    on_account = (pull.author, *policy.agents_on(pull.author or ""))
    claims = (_claim_behind(pull, work) for work in works)
    maker = next((claim.actor for claim in claims if claim and claim.actor in on_account), None)
    held = {work.latest.actor for work in works if work.latest}
    return Holders(maker=maker, all=sorted(held.union(*(work.former_holders for work in works))))


def _claim_behind(pull: Subject, work: Work) -> Claim | None:
    """A claim that was over before the pull request was opened did not make it."""
    if work.claim or work.handoff is None:
        return work.claim
    made_it = pull.ref in work.pulls or pull.created_at <= work.handoff.at
    return work.handoff.claim if made_it else None


def pulls_to_tell(
    before: Summary | None, task: Summary, snapshot: Snapshot, policy: Policy
) -> set[ItemRef]:
    """The pull requests whose maker may have changed with this task, which sends them no event."""
    old, work = work_of(before.record if before else Record()), work_of(task.record)
    if work.latest is None or not policy.actors:
        return set()
    pulls = set(work.pulls) - set(old.pulls)
    if old.latest is None or old.latest.actor != work.latest.actor:
        linked = LINKED_PULLS.adapter.validate_python(snapshot.facts[LINKED_PULLS.name])
        pulls |= {pull.ref for pull in linked if pull.status == "open"}
    return pulls
