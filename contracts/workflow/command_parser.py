"""What the writer of a comment typed, as opposed to what they quoted, listed or hid."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice

from contracts.core.markdown import Document, as_shown, document_of
from contracts.workflow.commands import MAX_COMMANDS, CommandLine

APP = "wakeline"
INDENT = r"[ \xa0]{0,3}"

_TEXT = ("paragraph", "heading")
_LISTS = ("bullet_list", "ordered_list")
_CONTAINERS = (*_LISTS, "blockquote")
_TWO_WORDS = {"notmine": "not-mine", "handoff": "handoff"}
_WORD = r"(?ai:not mine|hand off)\b|[A-Za-z][A-Za-z0-9_-]{0,39}"
_END_OF_NAME = r"(?:[:,]?\s+|[.!:]?\s*$|:(?=[\w@#]))"
_MAIL = re.compile(
    r"""[ ]{0,3}(?:
        -{2,}\ ?(?:original\ message|forwarded\ message|urspr\u00fcngliche\ nachricht)\ ?-{2,}
      | (?:On|Le|El)\ .{1,300}(?:\n.{0,300}){0,2}\b(?:wrote|a\ \u00e9crit|escribi\u00f3)\s?:[ ]*$
      | Am\ .{1,300}\bschrieb\b.{0,300}(?:\n.{0,300})?:[ ]*$
      | \**(?:From|Von|De)\ ?:.*\n\**(?:Sent|Date|To|Gesendet|Envoy\u00e9|Enviado)\ ?:
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def mention(app: str) -> str:
    """A pattern for the App's name at the start of a line. `app` is its slug."""
    return rf"(?i:@(?:{APP}|{re.escape(app)})(?:\[bot\])?)[,:]?[ \xa0]+"


def possible_commands(body: str, prefix: str = "", app: str = APP) -> Iterator[str]:
    """The names after a slash at the start of any line, found without parsing."""
    start = rf"(?:^|[\r\n])[ \xa0\ufeff]{{0,4}}{_lead(prefix, app)}({_WORD})"
    return (_name(found[1]) for found in re.finditer(start, body))


def _lead(prefix: str, app: str) -> str:
    """What is addressed to the App needs no prefix."""
    word = rf"(?i:{re.escape(prefix)})\s+" if prefix else ""
    return rf"(?:{mention(app)}/(?:{word})?|/{word})"


def _name(typed: str) -> str:
    return _TWO_WORDS.get(re.sub(r"[ _-]", "", typed.lower()), typed.lower())


def read_commands(body: str, prefix: str = "", app: str = APP) -> tuple[CommandLine, ...]:
    """The commands in order: at most `MAX_COMMANDS + 1`, so that a rule can see an excess."""
    if not any(possible_commands(body, app=app)):
        return ()
    commands = (read_line(line, prefix, app) for line in own_lines(body) if "/" in line)
    return tuple(islice(filter(None, commands), MAX_COMMANDS + 1))


def read_line(line: str, prefix: str, app: str) -> CommandLine | None:
    found = re.match(rf"{INDENT}{_lead(prefix, app)}(?P<name>{_WORD}){_END_OF_NAME}", line)
    if not found:
        return None
    # On its own, "not mine" is a sentence, and serves as the reason that the command needs.
    implied = found["name"] if found["name"].lower() == "not mine" else ""
    return CommandLine.of(_name(found["name"]), line[found.end() :] or implied)


def has_exact_command(body: str, names: Iterable[str], prefix: str) -> bool:
    """Whether a line starts with a command spelt just as the reference has it."""
    word = rf"{re.escape(prefix)}\s+" if prefix else ""
    exact = rf"(?:^|[\r\n])[ \xa0\ufeff]{{0,4}}/{word}(?:{'|'.join(names)})(?:\s|[.!]?$|[.!]\s)"
    return re.search(exact, body, re.IGNORECASE) is not None


def own_lines(body: str) -> Iterator[str]:
    paragraphs = (text for kind, text in _own_blocks(body) if kind in _TEXT)
    return (line for paragraph in paragraphs for line in paragraph.split("\n"))


def lazy_lines(body: str) -> Iterator[str]:
    """Those typed right under a quote or a list, which Markdown takes for a part of it."""
    blocks = (text for kind, text in _own_blocks(body) if kind in _CONTAINERS)
    return (line for block in blocks for line in block.split("\n") if line.startswith(("/", "@")))


def prose(body: str, with_list: Callable[[str], bool] = lambda _: False) -> str:
    """The writer's own top-level text. Inline code stays, with its backticks.

    `with_list` picks the lists that belong to the text above them.
    """
    parts: list[str] = []
    for kind, text in _own_blocks(body):
        if text.strip() and (kind in _TEXT or (parts and kind in _LISTS and with_list(text))):
            parts.append(text.strip())
    return "\n\n".join(parts)


@lru_cache(maxsize=1)
def _own_blocks(body: str) -> tuple[tuple[str, str], ...]:
    return tuple(_above_the_mail(document_of(body)))


def _above_the_mail(document: Document) -> Iterator[tuple[str, str]]:
    mail = _start_of_mail(document)
    for kind, start, end in document.blocks:
        if kind == "heading" and end - start > 1:
            end -= 1  # a line of dashes, as above a signature, makes a heading of any paragraph
        if kind in (*_TEXT, *_CONTAINERS) and start < mail:
            yield kind, as_shown("\n".join(document.lines[start : min(end, mail)]))


def _start_of_mail(document: Document) -> int:
    """The line on which a mail program began to quote, or the end of the body."""
    for kind, start, end in document.blocks:
        if kind not in ("fence", "code_block", "html_block", "aside"):
            for number in range(start, end):
                if _MAIL.match("\n".join(document.lines[number : min(number + 3, end)])):
                    return number
    return len(document.lines)
