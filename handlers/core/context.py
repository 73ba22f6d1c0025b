"""All that a rule may know besides the record and the event."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from pydantic import JsonValue

from contracts.core.text import moment
from contracts.policy.model import Policy
from contracts.record import Subject
from contracts.workflow.facts import Answer, Fact, Facts, MissingFact

Mode = Literal["live", "restoring", "watching"]
"""`restoring` rebuilds a lost card, and `watching` is not the App. Neither notifies."""


@dataclass
class Context:
    subject: Subject
    policy: Policy
    now: datetime
    """When the App is deciding. A rule dates its changes by the event, which may be older."""
    facts: Facts
    mode: Mode = "live"
    catching_up: bool = False
    """Events are left to fold, or the item has yet to be looked at as it now stands."""
    _consulted: dict[str, tuple[Fact[Any], Any]] = field(default_factory=dict)
    _answers: dict[str, tuple[Fact[Any], Any]] = field(default_factory=dict)

    @property
    def repo(self) -> str:
        return self.subject.ref.repo

    @property
    def is_current(self) -> bool:
        """Only the App, and only with all the news, may conclude that someone has done nothing."""
        return self.mode == "live" and not self.catching_up

    def fact(self, fact: Fact[Answer], about: object = "") -> Answer:
        question = fact.question(about)
        if question not in self.facts:
            raise MissingFact(question)
        answer = fact.adapter.validate_python(self.facts[question])
        self._consulted[question] = self._answers[question] = fact, answer
        return answer

    def moment(self, at: datetime) -> str:
        return moment(at, self.policy.zone)

    def begin_step(self) -> None:
        self._consulted.clear()

    def consulted(self) -> dict[str, JsonValue]:
        """What this step asked, as the ledger keeps it."""
        return _as_json(self._consulted)

    def ever_consulted(self) -> dict[str, JsonValue]:
        """What any rule asked, even one that then did nothing."""
        return _as_json(self._answers)


def _as_json(answers: dict[str, tuple[Fact[Any], Any]]) -> dict[str, JsonValue]:
    return {
        question: fact.adapter.dump_python(answer, mode="json", exclude_defaults=True)
        for question, (fact, answer) in answers.items()
    }
