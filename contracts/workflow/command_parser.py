"""What the writer of a comment typed, as opposed to what they quoted, listed or hid."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from contracts.core.markdown import Document, as_shown, document_of
from contracts.workflow.commands import MAX_COMMANDS, MAX_TEXT, CommandLine

__all__ = ["MAX_COMMANDS", "MAX_TEXT", "possible_commands", "prose", "read_commands"]

_TEXT = ("paragraph", "heading")
_LISTS = ("bullet_list", "ordered_list")
_NAME = r"(?P<name>[A-Za-z][A-Za-z0-9_-]{0,39})(?:\s+|[.!]?\s*$)"
_MAIL = re.compile(
    r"""[ ]{0,3}(?:
        -{2,}\ ?(?:original\ message|forwarded\ message|urspr\u00fcngliche\ nachricht)\ ?-{2,}
      | (?:On|Le|El)\ .{1,300}(?:\n.{0,300}){0,2}\b(?:wrote|a\ \u00e9crit|escribi\u00f3)\s?:[ ]*$
      | Am\ .{1,300}\bschrieb\b.{0,300}(?:\n.{0,300})?:[ ]*$
      | \**(?:From|Von|De)\ ?:.*\n\**(?:Sent|Date|To|Gesendet|Envoy\u00e9|Enviado)\ ?:
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def possible_commands(body: str, prefix: str = "") -> Iterator[str]:
    """The names after a slash at the start of any line, found without parsing."""
    start = rf"(?:^|[\r\n])[ \xa0\ufeff]{{0,4}}/{_lead(prefix)}([A-Za-z][A-Za-z0-9_-]*)"
    return (found[1].lower() for found in re.finditer(start, body))


def _lead(prefix: str) -> str:
    return rf"(?i:{re.escape(prefix)})\s+" if prefix else ""


def read_commands(body: str, prefix: str = "") -> tuple[CommandLine, ...]:
    """The commands in order: at most `MAX_COMMANDS + 1`, so that a rule can see an excess."""
    if not any(possible_commands(body)):
        return ()
    start = re.compile(rf"[ \xa0]{{0,3}}/{_lead(prefix)}{_NAME}")
    lines = (line for paragraph in _own_paragraphs(body) for line in paragraph.split("\n"))
    commands = islice(filter(None, map(start.match, lines)), MAX_COMMANDS + 1)
    return tuple(CommandLine.of(found["name"], found.string[found.end() :]) for found in commands)


def prose(body: str, with_list: Callable[[str], bool] = lambda _: False) -> str:
    """The writer's own top-level text. Inline code stays, with its backticks.

    `with_list` picks the lists that belong to the text above them.
    """
    parts: list[str] = []
    for kind, text in _own_blocks(body):
        if text.strip() and (kind in _TEXT or (parts and kind in _LISTS and with_list(text))):
            parts.append(text.strip())
    return "\n\n".join(parts)


def _own_paragraphs(body: str) -> Iterator[str]:
    return (text for kind, text in _own_blocks(body) if kind in _TEXT)


def _own_blocks(body: str) -> Iterator[tuple[str, str]]:
    document = document_of(body)
    mail = _start_of_mail(document)
    for kind, start, end in document.blocks():
        if kind == "heading" and end - start > 1:
            end -= 1  # a line of dashes, as above a signature, makes a heading of any paragraph
        if kind in (*_TEXT, *_LISTS) and start < mail:
            yield kind, as_shown("\n".join(document.lines[start : min(end, mail)]))


def _start_of_mail(document: Document) -> int:
    """The line on which a mail program began to quote, or the end of the body."""
    for kind, start, end in document.blocks():
        if kind not in ("fence", "code_block", "html_block", "aside"):
            for number in range(start, end):
                if _MAIL.match("\n".join(document.lines[number : min(number + 3, end)])):
                    return number
    return len(document.lines)
