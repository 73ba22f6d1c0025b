"""The comment that tells a person that it is their turn."""

from contracts.core.text import moment, plain
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.workflow.wakes import Now
from handlers.core.overdue import answer_by
from handlers.core.wording import words

OTHER_ANSWERS = (
    "Or answer with `/own NEXT ACTION`, `/park WHEN`, `/next WHO` or `/not-mine REASON`."
)
JUST_COMMENT = "Any comment of yours passes it back. To take the work on, post `/own NEXT ACTION`."


def notice_text(record: Record, policy: Policy) -> str:
    """It follows the mention, which is added when it is posted."""
    due = answer_by(record, policy)
    assert due is not None and isinstance(record.wake, Now)
    action = f": {plain(words(record.action)).rstrip('.')}" if record.action else ""
    turn = f"it is your turn{action}. Move it by **{moment(due, policy.zone)}**."
    how = JUST_COMMENT if record.returns_to else OTHER_ANSWERS
    return "\n\n".join(filter(None, [turn, words(record.wake.why), how]))
