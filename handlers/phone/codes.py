"""The codes by which a person names what they were told of."""

import hmac
from dataclasses import dataclass, field
from itertools import product
from typing import Literal, NamedTuple

from contracts.core.refs import Sha
from contracts.report.findings import Summary
from contracts.requests.answer_codes import approval_code, is_approval
from contracts.review.model import Review
from contracts.workflow.actors import AGENTS
from handlers.notifications.state import approval_terms
from handlers.phone.acts import stamp_of
from handlers.requests.state import question_of


class Meaning(NamedTuple):
    """Only a verdict's code can approve, and only its own `sha`."""

    kind: Literal["question", "verdict", "turn"]
    sha: Sha | None = None
    base: str | None = None


@dataclass(frozen=True)
class Codes:
    """One person's. They are keyed, so none is stored, and nobody can craft a commit to fit one."""

    account: str
    key: bytes = field(repr=False)

    def for_verdict(self, item: Summary) -> str:
        """A push or a new base changes it, and so does using it."""
        review = item.record.review
        assert review is not None
        return self._verdict(item, review.head, review.base, self._spoken(review))

    def for_turn(self, item: Summary) -> str:
        return self._signed(f"{item.ref} {self.account} turn {stamp_of(item.record)}")

    def for_stop(self, agent: str) -> str:
        return self._signed(f"{self.account} stopped {agent}")

    def meaning(self, code: str, item: Summary) -> Meaning | None:
        record, question = item.record, question_of(item.record)
        if record.terminal or not record.enrolled:
            return None
        if not is_approval(code):
            return Meaning("question") if question and question.code == code else None
        if record.review and (verdict := self._revision_named(code, item, record.review)):
            return verdict
        is_for_people = record.standing not in AGENTS
        return Meaning("turn") if is_for_people and code == self.for_turn(item) else None

    def _revision_named(self, code: str, item: Summary, review: Review) -> Meaning | None:
        """A former revision's code is still known, so that its holder can be told what changed."""
        terms = approval_terms(item.record, self.account)  # What release 0.1 signed.
        if code in (self.for_verdict(item), terms and self._signed(f"{item.ref} {terms}")):
            return Meaning("verdict", review.head, review.base)
        heads, bases = (review.head, *review.earlier), {review.base, *item.former_bases}
        for head, base, spoken in product(heads, bases, {"", self._spoken(review)}):
            is_former = (head, base) != (review.head, review.base)
            if is_former and code == self._verdict(item, head, base, spoken):
                return Meaning("verdict", head, base)
        return None

    def _spoken(self, review: Review) -> str:
        return " ".join(it.id for it in review.verdicts if it.account == self.account)

    def _verdict(self, item: Summary, head: Sha, base: str, spoken: str) -> str:
        return self._signed(f"{item.ref} {self.account} verdict {head} {base} {spoken}")

    def _signed(self, terms: str) -> str:
        return approval_code(hmac.digest(self.key, terms.encode(), "sha256"))
