"""Writing and reading the command `/runner`."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Literal, NamedTuple, get_args

from contracts.core.base import InputError
from contracts.core.text import one_line
from contracts.runs.model import Usage
from contracts.workflow.commands import CommandLine

COMMAND = "runner"
LONGEST_REASON = 500

Verb = Literal["start", "renew", "end", "limit", "setup", "stop"]
VERBS: tuple[Verb, ...] = get_args(Verb)

# These are no options of every command, where they would change what people's summaries mean.
_COUNTS = "|".join(Usage.model_fields)
_LEADING = re.compile(rf"(until|{_COUNTS})=(\S*)\s*", re.IGNORECASE | re.ASCII)
_COUNT = re.compile(r"[0-9]{1,12}")


class Report(NamedTuple):
    """What a runner says. `until` is when a usage limit resets."""

    verb: Verb
    reason: str = ""
    usage: Usage | None = None
    until: datetime | None = None


def runner_line(
    verb: Verb,
    options: Mapping[str, str],
    reason: str = "",
    usage: Usage | None = None,
    until: datetime | None = None,
) -> CommandLine:
    """`options` has `session`, and `as` on a shared account."""
    values = usage.model_dump(exclude_none=True) if usage else {}
    if until:
        values["until"] = until.isoformat(timespec="seconds")
    pairs = (f"{key}={value}" for key, value in values.items())
    text = " ".join([verb, *pairs, one_line(reason, LONGEST_REASON)]).strip()
    return CommandLine(name=COMMAND, text=text, options=dict(options))


def read_report(word: str, rest: str) -> Report:
    verb = next((each for each in VERBS if each == word), None)
    if verb is None:
        raise InputError(f"Start with one of {', '.join(f'`{each}`' for each in VERBS)}.")
    values = {}
    while found := _LEADING.match(rest):
        values[found[1].lower()], rest = found[2], rest[found.end() :]
    until = _instant(values.pop("until")) if "until" in values else None
    if wrong := next((key for key, it in values.items() if not _COUNT.fullmatch(it)), None):
        raise InputError(f"`{wrong}=` takes a whole number.")
    return Report(verb, one_line(rest, LONGEST_REASON), _usage(values), until)


def usage_in(summary: str) -> Usage | None:
    """A handoff may give it anywhere."""
    return _usage(dict(re.findall(rf"(?<!\S)({_COUNTS})=({_COUNT.pattern})[.,]?(?!\S)", summary)))


def _usage(counts: Mapping[str, str]) -> Usage | None:
    return Usage.model_validate(counts) if counts else None


def _instant(typed: str) -> datetime:
    with suppress(ValueError):
        if (at := datetime.fromisoformat(typed.upper())).tzinfo:
            return at
    raise InputError("`until=` takes a time with its zone, as in `until=2027-01-15T18:00Z`.")
