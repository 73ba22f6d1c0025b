"""What really happened to a pull request, and what the check may therefore show.

The test tells it what people did. It reads nothing from GitHub and imports none of the product.
Between "must pass" and "may pass" lies the doubt in which the gate is free to wait.
"""

from dataclasses import dataclass, field

QUALIFIED = {"qa", "lead"}
CAN_BLOCK = QUALIFIED | {"dev", "codex[bot]"}


@dataclass
class Word:
    who: str
    approves: bool
    sha: str
    is_review: bool
    id: int
    spoiled: bool = False
    """An approval that the base, the card or (for a review) the head has changed under."""
    dismisser: str | None = None
    lifted: bool = False
    """Whoever dismissed it had the right to lift a rejection."""
    defaced: bool = False
    """Its comment was edited or deleted after it was read."""
    forgettable: bool = False
    """It was defaced, and then the card, its only other record, was lost."""


@dataclass
class Truth:
    head: str
    open: bool = True
    words: list[Word] = field(default_factory=list)
    authors: set[str] = field(default_factory=lambda: {"dev"})
    """Whoever opened it or pushed changes to it."""

    def said(self, who, approves, is_review, id):
        if who in CAN_BLOCK:
            self.words.append(Word(who, approves, self.head, is_review, id))

    def moved(self, sha, by):
        """`by` is None for a merge of the base."""
        if by and sha != self.head:
            self.authors.add(by)
        for word in self.words if sha != self.head else ():
            word.spoiled |= word.is_review
        self.head = sha

    def dismissed(self, word, by):
        word.dismisser = by
        word.lifted = by == word.who or by not in self.authors | {"codex[bot]"}

    def retargeted(self):
        for word in self.words:
            word.spoiled = True

    def card_lost(self):
        for word in self.words:
            word.spoiled, word.forgettable = True, word.defaced

    def may_pass(self):
        approved = any(all(later.approves for later in after) for after in self._good_approvals())
        rejected = any(
            not (after or word.lifted or word.forgettable) for word, after in self._rejections()
        )
        return approved and not rejected

    def must_pass(self):
        approved = any(not after for after in self._good_approvals())
        all_withdrawn = all(
            self._stays_lifted(word) or any(self._withdraws(later) for later in after)
            for word, after in self._rejections()
        )
        return approved and all_withdrawn

    def _stays_lifted(self, word):
        """If the App reads a dismissal only after its dismisser has pushed, it may refuse it."""
        return word.lifted and word.dismisser not in self.authors - {word.who}

    def _withdraws(self, word):
        return word.approves and word.sha == self.head and not word.forgettable

    def _good_approvals(self):
        """For each, what the same person said afterwards."""
        for word, after in self._on_head():
            qualified = word.who in QUALIFIED - self.authors
            if word.approves and qualified and not (word.spoiled or word.dismisser):
                yield after

    def _rejections(self):
        return [(word, after) for word, after in self._on_head() if not word.approves]

    def _on_head(self):
        for index, word in enumerate(self.words):
            if word.sha == self.head:
                yield word, [later for later in self.words[index + 1 :] if later.who == word.who]
