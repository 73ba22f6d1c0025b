"""Whether a pull request passes. The check, the card, the turn and the report all ask here."""

from collections.abc import Iterable
from dataclasses import dataclass

from contracts.policy.model import POLICY_PATH, Policy
from contracts.review.model import Review, Verdict

BY_PEOPLE = ("person", "attested")
COUNTED = (*BY_PEOPLE, "agent")


@dataclass(frozen=True)
class Tally:
    approvals: tuple[Verdict, ...]
    rejections: tuple[Verdict, ...]
    stale: tuple[Verdict, ...]
    """Verdicts on another head or base, and approvals that are void."""
    unheard: tuple[Verdict, ...]
    """Verdicts on this head by those who do not count."""
    people_missing: int
    others_missing: int
    operator_missing: bool
    breaks_policy: bool
    files_read: bool
    no_policy: bool

    @property
    def has_approvals(self) -> bool:
        return not (self.people_missing or self.others_missing)

    @property
    def fails(self) -> bool:
        return bool(self.rejections) or self.breaks_policy

    @property
    def passes(self) -> bool:
        complete = self.has_approvals and self.files_read and not self.operator_missing
        return complete and not (self.fails or self.no_policy)


def tally(review: Review, policy: Policy) -> Tally:
    current = [verdict for verdict in review.verdicts if is_current(verdict, review)]
    approvals = tuple(v for v in current if v.approves and v.voice in COUNTED)
    rejections = tuple(v for v in current if not v.approves and v.voice != "nobody")
    people = [verdict for verdict in approvals if verdict.voice in BY_PEOPLE]
    people_missing = max(policy.review.humans - len(people), 0)
    changes = review.changes
    needs_operator = changes is not None and bool(changes.protected or changes.too_many)
    return Tally(
        approvals=approvals,
        rejections=rejections,
        stale=tuple(verdict for verdict in review.verdicts if verdict not in current),
        unheard=tuple(verdict for verdict in current if verdict not in approvals + rejections),
        people_missing=people_missing,
        others_missing=max(policy.review.approvals - len(approvals) - people_missing, 0),
        operator_missing=needs_operator and not any(verdict.operator for verdict in people),
        breaks_policy=changes is not None and bool(changes.problems),
        files_read=changes is not None,
        no_policy=review.no_policy,
    )


def is_current(verdict: Verdict, review: Review) -> bool:
    """A rejection is of the code, so it stands whatever the base."""
    if verdict.sha != review.head:
        return False
    return not verdict.approves or (verdict.void is None and verdict.base == review.base)


def protected_paths(policy: Policy) -> tuple[str, ...]:
    return (POLICY_PATH, *policy.paths.decisions, *policy.paths.memory)


def first_protected(paths: Iterable[str], policy: Policy) -> str | None:
    """A file in the place of a protected path's folder counts too: it may be a link."""
    roots = [f"{root.lower()}/" for root in protected_paths(policy)]
    for path in paths:
        name = f"{path.lower()}/"
        if any(name.startswith(root) or root.startswith(name) for root in roots):
            return path
    return None
