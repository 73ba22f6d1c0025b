"""Messages to an actor's channels, and the replies that come back."""

from typing import Literal

from contracts.core.base import Model
from contracts.notifications.acts import Button, Verb
from contracts.workflow.facts import Fact

# Topics of jobs and relays.
NOTIFY = "notify"
FORWARD_ANSWER = "forward-answer"

NOTIFYING = "notifying"
"""Among the facts of a server that has channels. No ledger keeps it, so a replay sends nothing."""
CHANNELS = Fact[tuple[str, ...]]("channels", tuple[str, ...])
"""The names, such as `lead/1`, of the channels that reach the given owner. Never an address."""


class Notification(Model):
    """The data of a job. Its words are chosen when it is sent, so that a card stays small."""

    channel: str
    turn: str


class Delivery(Model):
    """The result of that job. With no `channel`, there was nothing left to send."""

    channel: str = ""


class CodedReply(Model):
    """One reply, from the person whom a token, a chat or GitHub vouches for."""

    account: str
    code: str
    text: str
    word: Literal["yes", "no"] | None = None
    via: Literal["token", "Telegram", "comment"]
    trial: bool = False
    """Only say whether it would be taken."""


class ReplyReceipt(Model):
    """`taken` means that it is on GitHub. `unknown` is a code that names nothing here."""

    code: str
    outcome: Literal["taken", "refused", "unknown", "later"]
    reason: str = ""
    item: str | None = None
    retry_after: int = 0
    verb: Verb | None = None
    """What was done."""
    buttons: tuple[Button, ...] = ()
    """For the code that replaces a stale one."""
