"""What the board should look like, and the least that must be written to get there."""

from collections.abc import Sequence

from contracts.board.model import OWNER, STATUS, WAKE, BoardEntry, Layout, Option, state_of
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.workflow.labels import State
from contracts.workflow.wakes import At, Now, OnEvent
from handlers.claims.state import claim_on

DATA_TYPES = {STATUS: "SINGLE_SELECT", OWNER: "TEXT", WAKE: "DATE"}
COLUMNS = {
    State.BACKLOG: Option("Backlog", "GRAY", "Not planned yet"),
    State.RESEARCH: Option("Research", "PINK", "A question comes first"),
    State.READY: Option("Ready", "BLUE", "Can be started"),
    State.IN_PROGRESS: Option("In progress", "YELLOW", "Being worked on"),
    State.IN_REVIEW: Option("In review", "ORANGE", "Waits for a verdict"),
    State.ADOPTING: Option("Adopting", "GREEN", "Merged, and not yet in use"),
    State.PENDING: Option("Pending", "ORANGE", "A request that is still open"),
    State.DONE: Option("Done", "PURPLE", "Finished"),
    State.FAILED: Option("Failed", "RED", "Tried, without success"),
    State.CANCELLED: Option("Cancelled", "GRAY", "No longer wanted"),
    State.RESOLVED: Option("Resolved", "PURPLE", "A request that is settled"),
}


def with_every_column(options: Sequence[Option]) -> tuple[Option, ...]:
    """The board's own columns keep their order, and each new one goes before the later states."""
    columns, order = list(options), list(COLUMNS)
    for rank, state in enumerate(order):
        states = [state_of(column.name) for column in columns]
        if state not in states:
            later = (place for place, each in enumerate(states) if each in order[rank:])
            columns.insert(next(later, len(columns)), COLUMNS[state])
    return tuple(columns)


def mistyped(layout: Layout) -> list[str]:
    """Fields that have our names and another type. They are someone else's, and are left alone."""
    return [name for name, field in layout.fields.items() if field.data_type != DATA_TYPES[name]]


def changes(
    record: Record, entry: BoardEntry, layout: Layout, policy: Policy
) -> dict[str, str | None]:
    """New values by field name. None clears the field."""
    if entry.archived:
        return {}
    wanted = {OWNER: record.owner, WAKE: _wake_date(record, policy)}
    if not entry.just_moved and (column := _column(record, entry, layout)):
        wanted[STATUS] = column
    usable = layout.fields.keys() - mistyped(layout)
    return {
        name: value
        for name, value in wanted.items()
        if name in usable and value != entry.values.get(name)
    }


def _column(record: Record, entry: BoardEntry, layout: Layout) -> str | None:
    options = layout.fields[STATUS].options if STATUS in layout.fields else ()
    names = [option.name for option in options]
    if record.column in names:
        return record.column
    fitting = [name for name in names if state_of(name) == record.state]
    present = entry.values.get(STATUS)
    return present if present in fitting else next(iter(fitting), None)


def _wake_date(record: Record, policy: Policy) -> str | None:
    """A wake that waits for an event has no date."""
    match record.wake:
        case At(at=at) | Now(since=at):
            pass
        case OnEvent(kind="lease") if (claim := claim_on(record)) and claim.until:
            at = claim.until
        case _:
            return None
    return at.astimezone(policy.zone).date().isoformat()
