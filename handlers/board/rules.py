"""The board as input. As with labels, the App does not fight a move: it records it."""

from contracts.board.model import board_name, state_of
from contracts.core.text import as_code
from contracts.record import Record
from contracts.workflow.events import Event, StatusMoved
from contracts.workflow.labels import TERMINAL
from handlers.core.actors import actor_of, can_write
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules


def follow_board(record: Record, event: StatusMoved, ctx: Context) -> Outcome:
    board = ctx.policy.board
    if event.automated or not board or event.project != board_name(board.org, board.number):
        return Outcome(record)
    moved = _moved(record, event.status)
    if moved == record:
        return Outcome(record)
    # Access to a project is granted apart from access to its items.
    actor = actor_of(event, ctx)
    if actor is None or not can_write(actor, ctx):
        reason = f"Not moved to {as_code(event.status)}: that takes write access to the repository."
        return Outcome(record, reason, refused=True)
    return Outcome(moved, f"Moved to {as_code(event.status)} on the board.")


def _moved(record: Record, column: str) -> Record:
    state = state_of(column)
    if state is None:
        return record.evolve(column=column or None)
    if state in TERMINAL and not record.enrolled:
        return record  # The App would not close it, so it must still count as open.
    return record.evolve(state=state, column=None)


def leave_column(before: Record, after: Record, _: Event, __: Context) -> Outcome | None:
    if after.column is None or after.state == before.state:
        return None
    return Outcome(after.evolve(column=None))


RULES = Rules(
    "board", Phase.MOVES, reactions=((StatusMoved, follow_board),), consequences=(leave_column,)
)
