"""A repository in memory, for testing rules as tables: no HTTP, no sandbox and no clock.

Each act is an event, after which every item is decided as the App would decide it. A test states
any other fact by setting it, as in `pull.set(CI, Ci(state="failed"))`.
"""

from datetime import UTC, datetime, timedelta
from functools import cache
from hashlib import sha1
from itertools import count

from contracts.claims.model import EDITS
from contracts.core.refs import ItemRef
from contracts.policy.parser import parse_policy
from contracts.record import Record, Subject
from contracts.review.model import CHECK_PASSED, NO_POLICY, REMARKED
from contracts.snapshot import Snapshot, StoredCard, Timeline
from contracts.workflow import events, facts
from contracts.workflow.checks import summarise_checks
from contracts.workflow.effects import Job, Say
from contracts.workflow.facts import MissingFact
from contracts.workflow.wakes import label_value
from handlers.core.index import Index
from handlers.fold.decide import Deciding
from handlers.fold.findings import findings
from handlers.fold.projection import difference, project
from handlers.review.gate import tally
from handlers.views.card import card_and_pages
from tests.handlers.answers import ANSWERS
from tests.handlers.told import Calls

MONDAY = datetime(2030, 1, 7, 10, tzinfo=UTC)
BRIEF = "### Goal\nA cache\n### Acceptance\nIt is used"
AGENTS = """\
operators: [lead]
actors:
  codex: {accounts: ["codex[bot]"], lanes: [backend], max_claims: 2}
  droid: {accounts: ["droid[bot]"], lanes: [backend]}
"""
_parsed = cache(parse_policy)


class Repo:
    name = "acme/app"

    def __init__(self, policy=AGENTS):
        self.policy, self.now, self.index, self.items = _parsed(policy), MONDAY, Index(), {}
        self.roles = {"lead": "admin", "dev": "write", "qa": "write", "visitor": "read"}
        self.teams = {}
        self.ids, self.calls = count(1), Calls(self)

    def issue(self, *labels, by="dev", body=BRIEF):
        issue = Item(self, by, body)
        for name in labels:
            issue.label(by, name, decide=False)
        return issue.decided()

    def task(self, *labels, **details):
        return self.issue("state:ready", "next:backend", *labels, **details)

    def pull(self, by="dev", body="", **fields):
        return Pull(self, by, body, fields).decided()

    def set_policy(self, text):
        self.policy = _parsed(text)
        self.settle()

    def wait(self, *, app_is_off=False, **length):
        """Deadlines are met on time, unless the App is off until the end."""
        end = self.now + timedelta(**length)
        while not app_is_off and (due := self._next_deadline()) and due < end:
            self.now = due
            self.settle()
        self.now = end
        self.settle()

    def _next_deadline(self):
        times = (item.decision.look_again_at for item in self.items.values())
        return min((at for at in times if at and at > self.now), default=None)

    def settle(self):
        for _ in range(20):
            if not any([item.decide() for item in self.items.values()]):  # noqa: C419
                return self.calls.follow()
        raise AssertionError("The items keep changing each other.")


class Item:
    def __init__(self, repo, author, body, is_pull=False):
        self.repo, self.body, self.ref = repo, body, ItemRef(repo.name, len(repo.items) + 1)
        self.subject = Subject(ref=self.ref, is_pull=is_pull, author=author, created_at=repo.now)
        self.events, self.labels, self.closed_at, self.ending = [], {}, None, None
        self.card, self.said, self.jobs = None, [], []
        self.facts = {NO_POLICY.name: False, facts.AGE.name: "new", facts.ISSUE_TYPE.name: None}
        empty = (facts.ASSIGNEES, facts.BLOCKERS, facts.LINKED_PULLS, facts.HIDDEN)
        self.facts |= {fact.name: () for fact in (*empty, *([] if is_pull else [EDITS]))}
        repo.items[self.ref] = self

    def __str__(self):
        return f"#{self.ref.number}"

    # What people do.

    def happen(self, event_type, kind, by, *, decide=True, **fields):
        self.repo.now += timedelta(seconds=1)
        id = f"E{next(self.repo.ids)}"
        self.events.append(event_type(kind=kind, id=id, at=self.repo.now, account=by, **fields))
        return self.decided() if decide else self

    def comment(self, by, body, **fields):
        return self.happen(events.Commented, "commented", by, body=body, **fields)

    def label(self, by, name, **fields):
        self.labels[name] = name
        return self.happen(events.LabelChanged, "labeled", by, name=name, **fields)

    def unlabel(self, by, name, **fields):
        del self.labels[name]
        return self.happen(events.LabelChanged, "unlabeled", by, name=name, **fields)

    def close(self, by, planned=True, **fields):
        self._end("completed" if planned else "not-planned")
        return self.happen(events.Closed, "closed", by, planned=planned, **fields)

    def reopen(self, by):
        self.closed_at = self.ending = None
        return self.happen(events.Reopened, "reopened", by)

    def assign(self, by, whom, **fields):
        self.facts[facts.ASSIGNEES.name] = (*self.facts[facts.ASSIGNEES.name], whom)
        return self.happen(events.Assigned, "assigned", by, assignee=whom, **fields)

    def unassign(self, by, whom, **fields):
        self.facts[facts.ASSIGNEES.name] = _without(self.facts[facts.ASSIGNEES.name], whom)
        return self.happen(events.Assigned, "unassigned", by, assignee=whom, **fields)

    def set(self, fact, answer, about=""):
        self.repo.now += timedelta(seconds=1)
        self.facts[fact.question(about)] = answer
        return self.decided()

    def _end(self, how):
        self.closed_at, self.ending = self.repo.now + timedelta(seconds=1), how

    # What came of it.

    @property
    def record(self):
        return self.decision.card.record if self.decision else Record()

    @property
    def turn(self):
        """Its state, owner and wake, as its labels spell them."""
        record = self.record
        return record.state, record.owner, record.wake and label_value(record.wake)

    @property
    def replies(self):
        return [say.text for say in self.said if say.kind == "reply"]

    @property
    def notified(self):
        return [say.to for say in self.said if say.kind == "notice"]

    @property
    def stalls(self):
        found = findings(self.decision.summary, self.repo.index, self.repo.policy, self.repo.now)
        return {finding.code: finding.owner for finding in found}

    @property
    def text(self):
        """The card, as people see it."""
        body, _ = card_and_pages(self.card, self.snapshot(), self.repo.policy)
        return body.rpartition("<!--")[0]

    # The App's pass.

    decision = None

    def decided(self):
        self.repo.settle()
        return self

    def snapshot(self):
        return Snapshot(
            id=str(self.ref),
            subject=self.subject,
            title="Some work",
            url=f"https://github.com/{self.ref.repo}/issues/{self.ref.number}",
            updated_at=self.repo.now,
            closed_at=self.closed_at,
            labels=dict(self.labels),
            timeline=Timeline(tuple(self.events)),
            stored=StoredCard(id="card", card=self.card) if self.card else StoredCard(),
            facts=self.facts | self._links() | {facts.LABELS.name: tuple(self.labels)},
            head=getattr(self, "head", None),
            installed_at=MONDAY - timedelta(days=1),
        )

    def _links(self):
        """The pull requests whose `closes` names it."""
        pulls = (item for item in self.repo.items.values() if item.subject.is_pull)
        linked = tuple(
            ANSWERS[facts.ITEM.name](self, str(pull.ref)).evolve(author=pull.subject.author)
            for pull in pulls
            if self.ref in pull.fact.closes
        )
        return {facts.LINKED_PULLS.name: linked} if linked else {}

    def decide(self):
        """Says whether the record changed."""
        before, snapshot = self.record, self.snapshot()
        deciding, decision = Deciding(snapshot, self.repo.policy, self.repo.now), None
        while decision is None:
            try:
                decision = deciding.advance()
            except MissingFact as missing:
                deciding.learn(missing.question, ANSWERS[missing.name](self, missing.about))
        self.decision = decision
        self.repo.index.put(decision.summary)
        if decision.changed:
            self._commit(snapshot)
        return self.record != before

    def _commit(self, snapshot):
        record, policy, owed = self.record, self.repo.policy, self.decision.card.owed
        self.card = self.decision.card.evolve(owed=())
        self.said += [effect for effect in owed if isinstance(effect, Say)]
        self.jobs += [effect for effect in owed if isinstance(effect, Job)]
        changes = difference(project(record, ()), record, snapshot, policy)
        kept = [name for name in self.labels if name not in changes.remove]
        names = [*kept, *(label.name(policy.labels) for label in changes.add)]
        self.labels = {name: name for name in names}
        if changes.close:
            self.closed_at = self.repo.now
            self.ending = "completed" if record.state in ("done", "resolved") else "not-planned"
        if changes.reopen:
            self.closed_at = self.ending = None


class Pull(Item):
    def __init__(self, repo, author, body, fields):
        super().__init__(repo, author, body, is_pull=True)
        self.pushes = [(repo.now, author)]
        fields = {"branch": "work", "base": "main", "head_repo": repo.name} | fields
        self.facts[facts.PULL.name] = facts.Pull(head=self.head, **fields)
        self.facts |= {facts.CI.name: facts.Ci(state="none"), REMARKED.name: ()}
        self.facts[CHECK_PASSED.name] = False

    @property
    def head(self):
        return sha1(f"{self.ref} {len(self.pushes)}".encode()).hexdigest()

    @property
    def passes(self):
        return tally(self.record.review, self.repo.policy).passes

    def change(self, **fields):
        """Of the fact `Pull`, such as `draft` or `requested`."""
        return self.set(facts.PULL, self.fact.evolve(**fields))

    @property
    def fact(self):
        return self.facts[facts.PULL.name]

    def _put(self, **fields):
        self.facts[facts.PULL.name] = self.fact.evolve(**fields)

    def request(self, by, whom):
        """Of an account, of a team such as `acme/core`, or of None, which is a hidden team."""
        return self._request("review-requested", by, whom, (whom,))

    def unrequest(self, by, whom):
        return self._request("review-unrequested", by, whom, ())

    def _request(self, kind, by, whom, added):
        team = whom is None or "/" in whom
        if whom is None:
            self._put(hidden_team=bool(added))
        else:
            field = "teams" if team else "requested"
            self._put(**{field: _without(getattr(self.fact, field), whom) + added})
        return self.happen(events.ReviewRequested, kind, by, reviewer=whom, team=team)

    def remark(self, by, comments=1, reply=False):
        """A review with no verdict."""
        self._put(requested=_without(self.fact.requested, by))
        self.facts[REMARKED.name] = tuple(sorted({*self.facts[REMARKED.name], by}))
        fields = {"comments": comments, "reply": reply, "commit": self.head}
        return self.happen(events.Remarked, "remarked", by, **fields)

    def ready(self, by):
        self._put(draft=False)
        return self.happen(events.DraftChanged, "ready", by)

    def to_draft(self, by):
        self._put(draft=True)
        return self.happen(events.DraftChanged, "drafted", by)

    def enqueue(self, by):
        self._put(queued=True)
        return self.happen(events.QueueChanged, "enqueued", by)

    def dequeue(self, reason, by="github-merge-queue[bot]"):
        self._put(queued=False)
        return self.happen(events.QueueChanged, "dequeued", by, reason=reason)

    def checks(self, required=(), **states):
        """All the head's checks, as in `checks(["build"], build="running", lint="failed")`."""
        at = self.repo.now + timedelta(seconds=1)
        found = [facts.Check(name=name, state=state, at=at) for name, state in states.items()]
        return self.set(facts.CI, summarise_checks(found, required))

    def push(self, by):
        self.pushes.append((self.repo.now + timedelta(seconds=1), by))
        return self.change(head=self.head)

    def review(self, by, state="approved", **fields):
        """GitHub ends the request for a review once it is given."""
        self._put(requested=_without(self.fact.requested, by))
        return self.happen(events.Reviewed, "review", by, state=state, commit=self.head, **fields)

    def merge(self, by):
        self._end("merged")
        self.facts[CHECK_PASSED.name] = self.passes
        self._put(merged=True, queued=False, auto_merge=False)
        return self.happen(events.Merged, "merged", by)


def _without(names, name):
    return tuple(each for each in names if each != name)
