"""The card's lines about the record's work."""

from contracts.claims.model import Handoff
from contracts.core.text import as_code, moment, plain
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.snapshot import Snapshot
from contracts.workflow.actors import AGENTS
from contracts.workflow.labels import State
from handlers.claims.state import holder_of, why_held_back
from handlers.core.evidence import name_of
from handlers.core.wording import words


def details(record: Record, snapshot: Snapshot, policy: Policy) -> list[str]:
    if (work := record.work) is None:
        return []
    lines = []
    if work.claim:
        session = f", in session {as_code(work.claim.session)}" if work.claim.session else ""
        lines.append(f"{holder_of(work.claim, policy)}{session}.")
    if work.handoff:
        lines += _handoff(work.handoff, snapshot.subject.ref.repo, policy)
    if work.blocked:
        lines.append(words(work.blockage(snapshot.subject.ref.repo)))
    if work.edited:
        lines.append(why_held_back(work.edited))
    if work.flaw and record.state == State.READY and record.standing in AGENTS:
        lines.append(words(work.flaw.what))
    return lines


def _handoff(handoff: Handoff, repo: str, policy: Policy) -> list[str]:
    line = (
        f"Last handoff, for {as_code(handoff.claim.actor)} on {moment(handoff.at, policy.zone)}: "
        f"**{handoff.outcome}**. {plain(handoff.summary)}"
    )
    names = [
        name_of(each, repo) + (f" ({each.conclusion or 'running'})" if each.kind == "run" else "")
        for each in handoff.evidence
    ]
    return [line.rstrip(), *([f"Evidence, read from GitHub: {', '.join(names)}."] if names else [])]
