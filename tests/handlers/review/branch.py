"""A pull request in memory that knows what change each of its heads makes."""

from datetime import timedelta
from itertools import product

from contracts.review.same_change import BEFORE_MERGES, FULL_SHA, SAME_CHANGE
from contracts.workflow import events
from tests.handlers.repo import AGENTS, Pull, Repo


class Branch(Pull):
    """Heads that name the same `makes` make the same change, and None is an unreadable one."""

    def __init__(self, policy="", by="dev"):
        super().__init__(Repo(AGENTS + policy), by, "", {})
        self.first = self.head
        self.makes, self.beneath = {self.head: "a"}, {self.head: ()}
        self.decided()

    def update(self, makes="a", **how):
        return self._move(makes, (self.head, *self.beneath[self.head]), **how)

    def commit(self, makes, **how):
        return self._move(makes, (), **how)

    def rebase(self, makes="a", decide=True):
        before = self.head
        self._move(makes, (), decide=False)
        moved = {"before": before, "after": self.head, "decide": decide}
        return self.happen(events.ForcePushed, "force-push", "dev", **moved)

    def retarget(self, base):
        self._put(base=base)
        return self.happen(events.BaseChanged, "base-change", "dev", before="main", after=base)

    def _move(self, makes, beneath, decide=True):
        self.repo.now += timedelta(seconds=1)
        self.pushes.append((self.repo.now, "dev"))
        self.makes[self.head], self.beneath[self.head] = makes, beneath
        self._put(head=self.head)
        return self.decided() if decide else self

    def snapshot(self):
        for (old, then), (new, now) in product(self.makes.items(), repeat=2):
            self.facts[SAME_CHANGE.question(f"{old}..{new}")] = then and now and then == now
        for sha, beneath in self.beneath.items():
            self.facts[BEFORE_MERGES.question(sha)] = beneath
            self.facts[FULL_SHA.question(sha[:7])] = sha
        return super().snapshot()
