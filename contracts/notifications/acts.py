"""What a person does from outside GitHub, and what comes back to them."""

from typing import Literal, NamedTuple

from contracts.core.base import Model
from contracts.core.refs import ItemRef, Sha

Verb = Literal["answer", "approve", "reject", "accept", "snooze", "pass", "send-back", "close"]
Way = Literal["token", "Telegram", "comment", "inbox"]
MORE = "\u2026"


class Act(Model):
    """This person does this on this item. Whoever builds it vouches for `account`."""

    account: str
    item: ItemRef
    verb: Verb
    via: Way
    text: str = ""
    """The answer, the reason, the note, or when a snooze ends."""
    sha: Sha | None = None
    """The commit that a verdict is for, in full."""
    base: str | None = None
    """The branch that it was to go into."""
    to: str = ""
    """Who gets the turn."""
    seen: str = ""
    """The item's stamp, as the person was shown it. If it has changed, the act is stale."""
    trial: bool = False
    """Only say whether it would be taken."""


class ActReceipt(Model):
    """`taken` means that it is on GitHub, and `later` that it should be sent again."""

    outcome: Literal["taken", "stale", "refused", "later"]
    reason: str = ""
    """In plain text. For an act that was taken, what the person may want to know of its effect."""
    retry_after: int = 0


class Size(NamedTuple):
    """Of a change: its files, and its lines."""

    files: int
    added: int
    removed: int


class Button(Model):
    """Pressing it is the same as sending `reply`. One that ends in `MORE` asks for the rest."""

    label: str
    reply: str


class PhoneMessage(Model):
    text: str
    buttons: tuple[tuple[Button, ...], ...] = ()
    """A row for each need."""


class Asking(Model):
    """A person asks what needs them."""

    account: str


class Needed(Model):
    """One installation's answer. With neither field, nothing there needs the person."""

    message: PhoneMessage | None = None
    trouble: str = ""
