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
    heads: set[str]
    """Those that it holds for."""
    related: set[str]
    """Those that a rejection would hold for under one base or another."""
    spoiled: bool = False
    """An approval that the base, the card or (for a review) the head has changed under."""
    settled: bool = False
    """The App had read it before the head moved."""
    followed: bool = True
    """Every head since has made the same change."""
    doubted: bool = False
    """A review whose head came back, to which GitHub could have moved it."""
    dismisser: str | None = None
    lifted: bool = False
    """Whoever dismissed it had the right to lift a rejection."""
    defaced: bool = False
    """Its comment was edited or deleted after it was read."""
    forgettable: bool = False
    """It was defaced, and then the card, its only other record, was lost."""


@dataclass(frozen=True)
class Commit:
    """The bases never touch a file that a pull request writes."""

    work: dict[str, str]
    holds: dict[str, int]
    """How many of each base's commits it has."""
    merges: str | None = None
    """The base that it merges into `parent`."""
    parent: str | None = None

    def change(self, base):
        return self.work, {name: n for name, n in self.holds.items() if n and name != base}


@dataclass
class Truth:
    head: str
    commits: dict[str, Commit]
    carries: bool = False
    base: str = "main"
    open: bool = True
    words: list[Word] = field(default_factory=list)
    authors: set[str] = field(default_factory=lambda: {"dev"})
    """Whoever opened it or pushed changes to it."""

    def said(self, who, approves, is_review, id):
        if who in CAN_BLOCK:
            self.words.append(
                Word(who, approves, self.head, is_review, id, {self.head}, {self.head})
            )

    def caught_up(self):
        for word in self.words:
            word.settled |= word.sha == self.head

    def moved(self, sha, by):
        """`by` is None for a merge of the base."""
        if by and sha != self.head:
            self.authors.add(by)
        for word in self.words if sha != self.head else ():
            word.spoiled |= word.is_review and not self.carries
            word.followed &= self._same(word.sha, sha)
            word.doubted |= word.is_review and sha == word.sha
        self.head = sha
        self._extend_words()

    def _extend_words(self):
        for word in self.words:
            carried = self.carries and self._same(word.sha, self.head)
            if carried if word.approves else self._repeats(word.heads):
                word.heads.add(self.head)
            if not word.approves:
                word.related |= self._relatives(word.related)

    def _same(self, one, other):
        return self.commits[one].change(self.base) == self.commits[other].change(self.base)

    def _repeats(self, rejected):
        sha = self.head
        while sha and not any(self._same(sha, each) for each in rejected):
            sha = self.commits[sha].parent if self.commits[sha].merges == self.base else None
        return sha is not None

    def _relatives(self, shas):
        found = set(shas)
        for sha, commit in self.commits.items():
            if commit.parent in found or any(commit.work == self.commits[s].work for s in found):
                found.add(sha)
        return found

    def dismissed(self, word, by):
        word.dismisser = by
        word.lifted = by == word.who or by not in self.authors | {"codex[bot]"}

    def retargeted(self, base):
        self.base = base
        for word in self.words:
            word.spoiled, word.heads = True, {word.sha}
        self._extend_words()

    def card_lost(self):
        for word in self.words:
            word.spoiled, word.forgettable = True, word.defaced

    def may_pass(self):
        approved = any(
            all(later.approves for later in after) for _, after in self._good_approvals()
        )
        rejected = any(
            not (after or word.lifted or word.forgettable) for word, after in self._rejections()
        )
        return approved and not rejected

    def must_pass(self):
        approved = any(self._is_sure(word) and not after for word, after in self._good_approvals())
        all_withdrawn = all(
            self._stays_lifted(word) or any(self._withdraws(later) for later in after)
            for word, after in self._with_later()
            if not word.approves and self.head in word.related
        )
        return approved and all_withdrawn

    def _is_sure(self, approval):
        """It need not be carried from a head that the App never bound it to, nor over a detour."""
        if approval.heads == {self.head} and not approval.doubted:
            return True
        return approval.settled and approval.followed and not approval.doubted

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
                yield word, after

    def _rejections(self):
        return [(word, after) for word, after in self._on_head() if not word.approves]

    def _on_head(self):
        return [(word, after) for word, after in self._with_later() if self.head in word.heads]

    def _with_later(self):
        for index, word in enumerate(self.words):
            yield word, [later for later in self.words[index + 1 :] if later.who == word.who]
