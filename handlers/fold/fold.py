"""Events merged in time order with the deadlines between them, so an outage changes no outcome."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from operator import itemgetter

from pydantic import JsonValue

from contracts.core.markers import hidden_size
from contracts.core.refs import Sha
from contracts.ledger.card import RULES, Entry
from contracts.notifications.relays import unwrapped
from contracts.record import Record, field_adapter
from contracts.workflow.effects import Effect, React, Say
from contracts.workflow.events import (
    Closed,
    Commanded,
    CommentDeleted,
    Due,
    Event,
    Merged,
    Observed,
    Relayed,
    Reviewed,
)
from contracts.workflow.facts import ASSIGNEES, LABELS, LINKED_PULLS
from handlers.core.actors import actor_of
from handlers.core.context import Context
from handlers.core.rule import Outcome
from handlers.fold.rulebook import RULEBOOK, Rulebook
from handlers.fold.step import step
from handlers.notifications.state import is_outdated

LONGEST_REPLY = 4000
MORE_ANSWERS = "More commands were answered. The ledger has each answer."
MOST_ANSWERS_TO_OUTSIDERS = 5
"""In one commit. The rest share the last reply, so that no flood holds up a command behind it."""
MOST_NOTED = 8000
"""Characters of facts that an entry keeps beyond those of its own step."""
MOST_ROUNDS = 1000
"""Rules that keep waking each other are a fault, which must not hang the App."""


class Fold:
    """Carries a record through steps, and keeps the entries and effects that they produce."""

    def __init__(
        self,
        record: Record,
        ctx: Context,
        *,
        owed: Iterable[Effect] = (),
        next_seq: int = 1,
        policy_sha: Sha | None = None,
        head: Sha | None = None,
        reached: datetime | None = None,
        rulebook: Rulebook = RULEBOOK,
    ) -> None:
        self.record = record
        self.ctx = ctx
        self.owed = {effect.id: effect for effect in owed}
        self.entries: list[Entry] = []
        self._first_seq = next_seq
        self._policy_sha = policy_sha
        self._head = head
        self._reached = reached or ctx.subject.created_at
        self._rulebook = rulebook
        self._to_outsiders: list[str] = []

    def take(self, event: Event) -> None:
        """A step that lacks a fact leaves no trace, so the event can simply be taken again."""
        event = unwrapped(event)
        self.pass_deadlines(event.at)
        if isinstance(event, Commanded | Reviewed | Closed | Merged):
            self.observe(event.at)
        self.apply(event)

    def observe(self, at: datetime) -> None:
        """Look at what leaves no event, until there is nothing new to see."""
        for _ in range(MOST_ROUNDS):
            if not self.apply(Observed(kind="observed", id=self._own_id(at), at=at)):
                return
            self.pass_deadlines(at)
        raise RuntimeError("observations never settle")

    def pass_deadlines(self, until: datetime) -> None:
        for _ in range(MOST_ROUNDS):
            due = self.next_deadline()
            if due is None or due[0] > until:
                return
            at = max(due[0], self._reached)
            self.apply(Due(kind="due", id=self._own_id(at), at=at, deadline=due[1]))
        raise RuntimeError("deadlines never settle")

    def next_deadline(self) -> tuple[datetime, str] | None:
        record, ctx, deadlines = self.record, self.ctx, self._rulebook.deadlines.values()
        times = [(at, each.name) for each in deadlines if (at := each.when(record, ctx))]
        return min(times, key=itemgetter(0), default=None)

    def apply(self, event: Event) -> bool:
        """Take one step, and say whether it was worth an entry."""
        outcome = step(self.record, event, self.ctx, self._rulebook)
        if isinstance(event, Relayed) and event.id in self.owed:
            outcome = outcome.then(Outcome(outcome.record, settles=(event.id,)))
        if outcome == Outcome(self.record):
            return False
        self.entries.append(self._entry(event, outcome))
        self._owe(event, outcome)
        self.record, self._reached = outcome.record, max(self._reached, event.at)
        return True

    def appended_to(self, earlier: Sequence[Entry]) -> tuple[Entry, ...]:
        """The ledger, with what a replay under another policy needs and `earlier` does not say."""
        first, *rest = self.entries
        named = next((entry.subject for entry in reversed(earlier) if entry.subject), None)
        known = {question: answer for entry in earlier for question, answer in entry.facts.items()}
        first = first.evolve(
            subject=None if named == self.ctx.subject else self.ctx.subject,
            facts=_news(self._worth_noting(), known) | first.facts,
        )
        return (*earlier, first, *rest)

    def _worth_noting(self) -> dict[str, JsonValue]:
        """All that was asked, and what other routes or leases would ask, as it costs no request."""
        ctx = self.ctx
        for fact in (LABELS, ASSIGNEES):
            ctx.fact(fact)
        pulls = LINKED_PULLS.adapter.validate_python(ctx.facts[LINKED_PULLS.question()])
        if all(pull.ref.repo == ctx.repo for pull in pulls):  # Another's name may be private.
            ctx.fact(LINKED_PULLS)
        return ctx.ever_consulted()

    def _entry(self, event: Event, outcome: Outcome) -> Entry:
        actor = actor_of(event, self.ctx)
        return Entry(
            seq=self._first_seq + len(self.entries),
            event=event,
            recorded_at=self.ctx.now,
            actor=actor and actor.name,
            facts=self.ctx.consulted(),
            change=change_between(self.record, outcome.record),
            reason=outcome.reason,
            refused=outcome.refused,
            restored=self.ctx.mode == "restoring",
            revision=self._head,
            policy=self._policy_sha,
            rules=RULES,
        )

    def _owe(self, event: Event, outcome: Outcome) -> None:
        before, after = self.record, outcome.record
        has_passed = (before.owner, before.wake) != (after.owner, after.wake)

        def is_void(effect: Effect) -> bool:
            if not isinstance(effect, Say):
                return is_outdated(effect, after)
            # It may be this that someone deleted, and the App does not insist. A notice with no
            # `to` outlasts the turn: it counts as told already, and may be about other items too.
            return isinstance(event, CommentDeleted) or (has_passed and effect.to is not None)

        self.owed = {
            id: it for id, it in self.owed.items() if not (id in outcome.settles or is_void(it))
        }
        if self.ctx.mode == "live":
            for effect in self._answers(event, outcome.effects):
                self.owed[effect.id] = _joined(self.owed.get(effect.id), effect)

    def _answers(self, event: Event, effects: Sequence[Effect]) -> Sequence[Effect]:
        by_outsider = self.record.standing == "outsider" and event.account == self.record.owner
        if not (by_outsider and isinstance(event, Commanded)):
            return effects
        if len(self._to_outsiders) < MOST_ANSWERS_TO_OUTSIDERS:
            self._to_outsiders.append(f"reply:{event.comment}")
            return effects
        shared = self._to_outsiders[-1]
        kept = (it for it in effects if not isinstance(it, React))
        return [it.evolve(id=shared) if it.kind == "reply" else it for it in kept]

    def _own_id(self, at: datetime) -> str:
        return f"{at:%Y%m%dT%H%M%S}-{self._first_seq + len(self.entries)}"


def _news(facts: dict[str, JsonValue], known: dict[str, JsonValue]) -> dict[str, JsonValue]:
    news, room = {}, MOST_NOTED
    for question, answer in facts.items():
        size = len(question) + hidden_size(answer)
        if size <= room and (question not in known or known[question] != answer):
            news[question], room = answer, room - size
    return news


def _joined(earlier: Effect | None, later: Effect) -> Effect:
    if not (isinstance(earlier, Say) and isinstance(later, Say)):
        return later
    if later.text in earlier.text or earlier.text.endswith(MORE_ANSWERS):
        return earlier
    text = MORE_ANSWERS if hidden_size(earlier.text) > LONGEST_REPLY else later.text
    return earlier.evolve(text=f"{earlier.text}\n\n{text}")


def change_between(before: Record, after: Record) -> dict[str, JsonValue]:
    old = before.__dict__
    return {
        name: field_adapter(name).serializer.to_python(new, mode="json", exclude_none=True)
        for name, new in after.__dict__.items()
        if new is not old[name] and new != old[name]
    }
