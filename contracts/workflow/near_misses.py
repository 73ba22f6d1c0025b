"""A line that was meant as a command and is none. It never runs: its writer is told."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from contracts.workflow.command_parser import INDENT, lazy_lines, mention, own_lines, read_line
from contracts.workflow.commands import MAX_COMMANDS, CommandLine

_OTHER_WORD = re.compile(
    r"accent|chose|claims|clam|clone|consumer|findings|funding|heap|hel[dlm]|ne[sw]?t|nuxt|pack"
    r"|par[mt]?|perk|resolver|s[kl]ate|sta[gl]e|state?s"
)
"""One slip from a command, and likelier to be a path or another bot's command."""


class NearMiss(NamedTuple):
    fault: Literal["misspelt", "misplaced"]
    likely: CommandLine


def may_miss(body: str, names: Collection[str], prefix: str, app: str) -> bool:
    """Found without parsing."""
    return any(_misspelt(line, names, prefix, app) for line in _suspects(body, app))


def near_miss(body: str, names: Collection[str], prefix: str, app: str) -> NearMiss | None:
    """The first. Commands that are quoted, listed or in code are nobody's slip."""
    for line in lazy_lines(body):
        if (command := read_line(line, prefix, app)) and command.name in names:
            return NearMiss("misplaced", command)
    for line in _suspects("\n".join(own_lines(body)), app):
        if likely := _misspelt(line, names, prefix, app):
            return NearMiss("misspelt", likely)
    return None


def _suspects(text: str, app: str) -> Iterator[str]:
    start = rf"(?:^|(?<=[\r\n])){INDENT}((?:{mention(app)}|(?:\*\*)?[/\\\uff0f])[^\r\n]*)"
    return (found[1] for found in islice(re.finditer(start, text), MAX_COMMANDS))


def _misspelt(line: str, names: Collection[str], prefix: str, app: str) -> CommandLine | None:
    if (command := read_line(line, prefix, app)) and command.name in names:
        return None
    if wrapped := re.fullmatch(r"\*\*([^*]+)\*\*", line.rstrip()):
        line = wrapped[1]
    slash = r"(?:/ ?|//|\\|\uff0f)"
    ours = rf"{slash}(?:(?:wakeline|{re.escape(prefix or app)})[ :-]+/?){'' if prefix else '?'}"
    lead = rf"(?:(?P<addressed>{mention(app)})(?P<slash>{slash})?|{ours})"
    word = r"(?P<word>[a-z][a-z_-]{1,19})(?:[:,=]?\s+|[.!?]?$|=|(?=@\w|\d+[mhdw]\b))"
    if not (found := re.match(lead + word, line, re.IGNORECASE)):
        return None
    typed, rest = found["word"].lower(), line[found.end() :]
    # Without the usual slash a line may be prose or a comment in code, so it must be short.
    is_usual = found["slash"] or re.match(r"/\w", line)
    if not (is_usual or (typed in names and len(rest.split()) <= 3)):
        return None
    name = typed if typed in names else _meant(typed, names)
    return CommandLine.of(name, rest) if name else None


def _meant(typed: str, names: Collection[str]) -> str | None:
    if _OTHER_WORD.fullmatch(typed):
        return None
    return next((name for name in names if _is_a_slip(typed, name)), None)


def _is_a_slip(typed: str, name: str) -> bool:
    """Two letters swapped or one doubled; in a longer name, also one added, dropped or changed."""
    places = range(len(name))
    swapped = {name[:n] + name[n : n + 2][::-1] + name[n + 2 :] for n in places}
    if typed in swapped | {name[: n + 1] + name[n:] for n in places}:
        return len(name) > 3 or typed[0] == name[0]
    if len(name) <= 3 or typed[0] != name[0]:
        return False
    if len(typed) == len(name):
        return sum(a != b for a, b in zip(typed, name, strict=True)) == 1
    short, long = sorted((typed, name), key=len)
    return any(long[:n] + long[n + 1 :] == short for n in range(len(long)))
