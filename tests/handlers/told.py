"""The messages that people get from a repository in memory, by the App's own decision."""

from datetime import timedelta
from typing import NamedTuple

from contracts.workflow.effects import Say
from handlers.escalation.stopped import stall_of, stops_in
from handlers.fold.findings import findings
from handlers.interruptions.decide import next_message
from handlers.interruptions.memory import Memory
from handlers.interruptions.mention import mention_text
from handlers.interruptions.needs import needs_in
from handlers.interruptions.person import Person, by_person
from handlers.views.report import Readers

SOON = timedelta(minutes=10)


def needs(repo, stalls=True):
    index, policy, now = repo.index, repo.policy, repo.now
    found = []
    if stalls:
        stops = (it for it in stops_in(repo.name, index, policy) if it.silence.counts_from <= now)
        found += [stall_of(stop, index, policy, lambda _: True) for stop in stops]
        found += [finding for item in index for finding in findings(item, index, policy, now)]
    return needs_in(repo.name, index, policy, found, now)


class Calls:
    """The owners who would soon be told of each turn, were it left as it is."""

    def __init__(self, repo):
        self._repo, self._memory = repo, Memory()

    def follow(self):
        repo = self._repo
        for need in needs(repo, stalls=False):
            members = frozenset(repo.policy.operators if need.owner == "operator" else ())
            person = Person(need.owner, {repo.name: repo.policy}, members)
            message = next_message(person, [need], self._memory, repo.now)
            if message and message.due_at <= person.awake_from(repo.now + SOON):
                self._memory.learn(repo.name, message.telling(repo.name, "mention", repo.now))
                self._say(message, repo.items[need.item.ref])

    def _say(self, message, item):
        readers = Readers(self._repo.name, self._repo.policy, frozenset())
        text = mention_text([([message.to], message)], item.ref, readers)
        item.said.append(Say(kind="notice", id=str(len(item.said)), text=text, to=message.to))


class Sent(NamedTuple):
    at: object
    to: str
    keys: list
    digest: bool


class Messenger:
    """Moves the repository's clock, and sends each message when it falls due."""

    def __init__(self, repo):
        self.repo, self.memory, self.sent = repo, Memory(), []

    def wait(self, **length):
        """Returns what was sent meanwhile. Stalls are looked for every quarter of an hour."""
        repo, start = self.repo, len(self.sent)
        end = repo.now + timedelta(**length)
        step = max(timedelta(minutes=15), (end - repo.now) / 100)
        due = self._send()
        while repo.now < end:
            repo.wait(seconds=(min(due or end, end, repo.now + step) - repo.now).total_seconds())
            due = self._send()
        return self.sent[start:]

    def _send(self):
        """Returns when the next message is due."""
        repo, later = self.repo, []
        for name, theirs in by_person(needs(repo), self._names_behind).items():
            person = Person(name, {repo.name: repo.policy})
            message = next_message(person, theirs, self.memory, repo.now)
            if message and message.due_at <= repo.now:
                self.memory.learn(repo.name, message.telling(repo.name, "mention", repo.now))
                keys = [need.key for need in message.needs]
                self.sent.append(Sent(repo.now, name, keys, message.digest))
                message = next_message(person, theirs, self.memory, repo.now)
            later += [message.due_at] if message else []
        assert all(at > repo.now for at in later), "Someone would be told twice at once."
        return min(later, default=None)

    def _names_behind(self, _, owner):
        policy = self.repo.policy
        if owner == "operator":
            admins = [login for login, role in self.repo.roles.items() if role == "admin"]
            return policy.operators or admins
        return [] if policy.is_agent_or_lane(owner) else [owner]
