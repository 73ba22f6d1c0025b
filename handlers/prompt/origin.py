"""Whose text a brief is."""

from datetime import datetime

from contracts.policy.model import Policy
from contracts.prompt.model import Origin
from contracts.record import Record
from contracts.snapshot import Snapshot
from contracts.workflow.actors import WRITE_ACCESS, Permission, is_bot
from contracts.workflow.events import Observed
from contracts.workflow.facts import PERMISSION
from handlers.claims.outsider_edits import has_unaccepted_edits
from handlers.claims.state import work_of
from handlers.core.context import Context


def origin_of(
    snapshot: Snapshot, record: Record, roles: dict[str, Permission], policy: Policy, now: datetime
) -> Origin:
    """`roles` has the permission of the item's author, and of each of its editors."""
    author, work = snapshot.subject.author, work_of(record)
    if author and (is_bot(author) or roles[author] in WRITE_ACCESS):
        return "writer"
    if not (work.accepted_at or work.latest or work.edited):
        return "outsider"
    facts = {**snapshot.facts, **{PERMISSION.question(it): role for it, role in roles.items()}}
    ctx = Context(snapshot.subject, policy, now, facts, "watching")
    seen = Observed(kind="observed", id="prompt", at=now)
    return "edited" if has_unaccepted_edits(record, seen, ctx) else "accepted"
