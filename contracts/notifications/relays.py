"""A command that a person gave outside GitHub, and that the App posts for them."""

from contextlib import suppress

from pydantic import JsonValue, ValidationError

from contracts.core.base import Model
from contracts.core.markers import Relay
from contracts.requests.model import RELAYED_ANSWER, RelayedAnswer
from contracts.workflow.commands import CommandLine
from contracts.workflow.events import Commanded, Event, Relayed

TOPIC = "command"


class RelayedCommand(Model):
    """It reached the App by a way that only the person behind `account` has."""

    account: str
    line: CommandLine

    def relay(self, key: str = "") -> Relay:
        return Relay(topic=TOPIC, key=key, data=self.model_dump(exclude_defaults=True))


class RelayedVerdict(Model):
    """How format 1 relayed `/approve` and `/reject`."""

    account: str
    sha: str


def unwrapped(event: Event) -> Event:
    """The command that a relay carries. Any other event is returned as it is."""
    if not isinstance(event, Relayed) or (carried := _carried(event.topic, event.data)) is None:
        return event
    return Commanded(
        kind="command",
        id=event.id,
        at=event.at,
        url=event.url,
        comment=event.id,
        account=carried.account.lower(),
        line=carried.line,
        vouched=True,
    )


def _carried(topic: str, data: dict[str, JsonValue]) -> RelayedCommand | None:
    """Format 1 had a topic for each command, and its comments and ledgers are still read."""
    with suppress(ValidationError):
        if topic == TOPIC:
            return RelayedCommand.model_validate(data)
        if topic == RELAYED_ANSWER:
            answer = RelayedAnswer.model_validate(data)
            return _command(answer.account, "answer", answer.text)
        if topic == "approval":
            verdict = RelayedVerdict.model_validate(data)
            return _command(verdict.account, "approve", verdict.sha)
        if topic == "rejection":
            verdict = RelayedVerdict.model_validate(data)
            return _command(verdict.account, "reject", f"{verdict.sha} no")
    return None


def _command(account: str, name: str, text: str) -> RelayedCommand:
    return RelayedCommand(account=account, line=CommandLine(name=name, text=text))
