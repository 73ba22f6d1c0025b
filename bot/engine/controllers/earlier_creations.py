"""What an earlier process created, which still counts against GitHub's hourly limit."""

from datetime import datetime

from bot.engine.state.installation import Installation
from contracts.snapshot import Snapshot


def recall_creations(installation: Installation, snapshot: Snapshot) -> None:
    """An estimate, from what one item shows. It costs no request."""
    times = [*snapshot.timeline.written_at, *_checks_made(snapshot)]
    if snapshot.subject.author == installation.app.login:
        times.append(snapshot.subject.created_at)
    for at in times:
        if at <= installation.started_at:
            installation.gateway.budget.recall(at)


def _checks_made(snapshot: Snapshot) -> list[datetime]:
    """One per head, when the ledger first names it."""
    ledger = snapshot.stored.ledger
    firsts = {entry.revision: entry.recorded_at for entry in reversed(ledger) if entry.revision}
    return list(firsts.values())
