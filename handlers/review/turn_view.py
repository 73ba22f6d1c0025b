"""The card's lines on what a pull request waits for, other than verdicts."""

from contracts.core.text import as_code
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.snapshot import Snapshot


def details(record: Record, _: Snapshot, __: Policy) -> list[str]:
    if (review := record.review) is None or record.terminal:
        return []
    lines = [f"**The work of:** {as_code(review.maker)}"] if review.maker else []
    if review.failing:
        lines.append(f"**Failed, but not required:** {', '.join(map(as_code, review.failing))}")
    return lines
