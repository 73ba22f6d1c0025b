"""Several needs as one message, and the replies and buttons that each offers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from contracts.core.text import counted
from contracts.notifications.acts import Button, PhoneMessage
from contracts.requests.answer_codes import CODE

MOST_ENTRIES = 8
LONGEST = 3500
"""Characters of entries in one message. Telegram refuses more than 4,096."""
_CODED_ENTRY = re.compile(rf"^({CODE}): (?:.+\n)+?.*\(\1\)$", re.MULTILINE)


class Choice(NamedTuple):
    label: str
    reply: str
    typed: str = ""
    """How the text names it, if not by the reply itself."""


@dataclass(frozen=True)
class Entry:
    lines: Sequence[str]
    code: str | None = None
    choices: Sequence[Choice] = ()

    @property
    def text(self) -> str:
        """A code stands first and last, so that it survives a cut at either end."""
        body = "\n".join(filter(None, self.lines))
        if not self.code:
            return body
        if not self.choices:
            return f"{self.code}: {body}\n({self.code})"
        *some, last = (it.typed or f"\u201c{it.reply}\u201d" for it in self.choices)
        how = f"{', '.join(some)} or {last}" if some else last
        return f"{self.code}: {body}\nReply {how}. ({self.code})"


def message_of(entries: Sequence[Entry], total: int, digest: bool = False) -> PhoneMessage:
    """`entries` are the first of `total` needs."""
    while len(entries) > 1 and sum(len(entry.text) for entry in entries) > LONGEST:
        entries = entries[:-1]
    things, s = counted(total, "thing"), "s" * (total == 1)
    opening = f"{things} wait{s} for you." if digest else f"{things} need{s} you."
    parts = [
        opening if digest or total > 1 else "",
        *(entry.text for entry in entries),
        f"And {total - len(entries):,} more." * (total > len(entries)),
    ]
    rows = (_buttons(entry, total > 1) for entry in entries if entry.code and entry.choices)
    text = "\n\n".join(filter(None, parts))
    return PhoneMessage(text=text, buttons=tuple(rows))


def _buttons(entry: Entry, is_one_of_many: bool) -> tuple[Button, ...]:
    """The first of a row names the code, which says whose row it is."""
    labels = [choice.label for choice in entry.choices]
    labels[0] = f"{entry.code} {labels[0]}" if is_one_of_many else labels[0]
    replies = (f"{entry.code} {choice.reply}" for choice in entry.choices)
    return tuple(Button(label=a, reply=b) for a, b in zip(labels, replies, strict=True))


def only_code_in(text: str) -> str | None:
    """Of a message that was sent. A reply to it does not have to repeat that code."""
    codes = _CODED_ENTRY.findall(text)
    return codes[0] if len(codes) == 1 else None
