"""Punctuation and spacing that people put around a command's arguments, and that mean nothing."""

import re
from collections.abc import Collection
from contextlib import suppress

from contracts.core.base import InputError
from contracts.workflow.commands import QUOTE, CommandLine

_OPENING = "\"'`*(<\u201c\u2018\u201e\u00ab"
_CLOSING = "\"'`*)>\u201d\u2019\u201c\u00bb.,:;!"
_KEYWORDS = ("WHO", "SHA", "STATE", "OUTCOME", "STAGE", "BASIS")


def tidied(line: CommandLine, arguments: str, options: Collection[str]) -> CommandLine:
    """`arguments` and `options` are the command's own, as its row in the table gives them."""
    for key in options:
        if key not in line.options and key in line.text.lower():
            line = _with_option_closed_up(line, key)
    if "next" in line.options:
        line = line.evolve(options=line.options | {"next": _bare(line.options["next"])})
    word = next(iter(line.text.split(maxsplit=1)), "")
    if arguments.startswith(_KEYWORDS) or _bare(word).lower() in re.findall("[a-z]+", arguments):
        rest = line.text[len(word) :]
        text = _bare(line.text) if arguments == "STATE" else (_bare(word) or word) + rest
        line = line if text == line.text else line.evolve(text=text)
    return line


def _bare(word: str) -> str:
    return word.lstrip(_OPENING).rstrip(_CLOSING)


def _with_option_closed_up(line: CommandLine, key: str) -> CommandLine:
    """`wake = friday`, and `wake: friday` as a label spells it. `next: tests` is prose."""
    colon = r"|\s?:\s*" if key == "wake" else ""
    spaced = rf"`[^`]*`|(?<!\w){QUOTE}|(?<!\S)(?P<key>{key})(?:\s+=\s*{colon})(?=[^\s=])"
    with suppress(InputError):
        rest = line.line().partition(" ")[2]
        closed = re.sub(spaced, lambda it: f"{key}=" if it["key"] else it[0], rest, flags=re.I)
        return CommandLine.of(line.name, closed)
    return line
