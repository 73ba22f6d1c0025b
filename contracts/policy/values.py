"""The kinds of value that a policy holds, each read as people write it."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Annotated, Any
from unicodedata import normalize
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, PlainSerializer

from contracts.core.base import InputError
from contracts.core.refs import REPO_NAME, TEAM_NAME
from contracts.core.text import as_code
from contracts.times.duration import format_duration, parse_duration
from contracts.times.instant import match_instant
from contracts.times.quiet_hours import parse_hours
from contracts.times.when import parse_when

MAX_LABEL = 50
LONGEST_DURATION = timedelta(days=365)

_LOGIN = r"[a-z0-9][a-z0-9_-]{0,99}(?:\[bot\])?"
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class BadValue(InputError):
    """A value that a policy cannot hold. `at` leads from the validated value to the culprit."""

    def __init__(self, message: str, fix: str, at: tuple[str | int, ...] = ()) -> None:
        super().__init__(f"{message} {fix}")
        self.message, self.fix, self.at = message, fix, at


@lru_cache(maxsize=1024)
def normalised(name: str) -> str:
    return normalize("NFKC", name).strip().removeprefix("@").lower()


def _matching(pattern: str, kind: str, fix: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, normalised(text)):
            raise BadValue(f"{as_code(text)} is not {kind}.", fix)
        return normalised(text)

    return AfterValidator(check)


def _not_operator(name: str) -> str:
    if name == "operator":
        raise BadValue("`operator` stands for the policy's operators.", "Choose another name.")
    return name


@cache
def _zones() -> dict[str, str]:
    # `localtime` is whatever the server is set to, and so differs from one host to the next.
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def _zone(name: str) -> str:
    wanted = name.strip().lower().replace(" ", "_")
    if wanted in _zones():
        return _zones()[wanted]
    cities = [zone for zone in sorted(_zones()) if zone.endswith(f"/{wanted}")]
    close = cities or get_close_matches(wanted[:50], _zones(), n=1) or ["europe/berlin"]
    fix = f"Use an IANA name, such as `{_zones()[close[0]]}`."
    raise BadValue(f"{as_code(name)} is not a time zone.", fix)


def _duration(value: Any) -> timedelta:
    try:
        duration = value if isinstance(value, timedelta) else parse_duration(str(value))
    except InputError:
        fix = "Write a number and a unit, up to `365d`: `15m`, `4h`, `3d` or `2w`."
        raise BadValue(f"{as_code(str(value))} is not a usable length of time.", fix) from None
    if not timedelta(0) <= duration <= LONGEST_DURATION:
        raise BadValue(f"{as_code(str(value))} is out of range.", "Use at most `365d`.")
    return duration


def _not_zero(duration: timedelta) -> timedelta:
    if duration < timedelta(minutes=1):
        raise BadValue("This length of time leaves nobody time to act.", "Use `1m` or more.")
    return duration


def _hours(text: str) -> str:
    try:
        parse_hours(text)
    except InputError as error:
        fix = "Write it as `22:00-07:00`, or `never`."
        raise BadValue(f"{as_code(text)} cannot be quiet hours. {error}", fix) from None
    return text


def _wake(text: str) -> str:
    """A policy's wake serves on any day. Read from long ago, a fixed date is too far off."""
    long_ago = datetime(1980, 1, 1, tzinfo=UTC)
    try:
        when = parse_when(text, written_at=long_ago, zone=ZoneInfo("UTC"), repo="owner/name")
    except InputError:
        when = ()
    if isinstance(when, tuple):
        fix = "Use a length of time such as `3d`, or `now`, `reply`, `blockers`, `pr` or `ci`."
        raise BadValue(f"{as_code(text)} is not a wake that suits every item.", fix)
    return text.strip().lower()


@lru_cache(maxsize=1024)
def instant_of(text: str, zone: str) -> datetime:
    """A policy is read on any day, so its dates need a year."""
    typed, fix = " ".join(text[:100].lower().split()), "Write it as `2027-01-15`."
    if not re.search(r"\d{4}", typed):
        raise BadValue(f"{as_code(text)} is not a date with a year.", fix)
    try:
        days = (datetime(year, 1, 1, tzinfo=ZoneInfo(zone)) for year in (1980, 1990))
        instant, *others = {match_instant(typed, today) for today in days}
    except OverflowError:
        raise BadValue(f"{as_code(text)} is too far off.", fix) from None
    except InputError as error:
        message, _, advice = str(error).rpartition(". ")
        raise BadValue(f"{message}.", advice) from None
    if instant is None or others:
        raise BadValue(f"{as_code(text)} is not a date with a year.", fix)
    return instant


def _path(text: str) -> str:
    parts = [part for part in re.split(r"[/\\]", text.strip()) if part not in ("", ".")]
    if parts[-1:] == ["**"]:
        parts.pop()
    if not parts or ".." in parts or re.search(r"[*?]|, ", "".join(parts)):
        fix = "Name each folder or file from the root, without wildcards, as in `[docs/adr]`."
        raise BadValue(f"{as_code(text)} is not a path in the repository.", fix)
    return "/".join(parts)


def _listed(value: Any) -> Any:
    return (value,) if isinstance(value, str | Mapping) else value


def _switch_or_names(value: Any) -> Any:
    if isinstance(value, str):
        return _SWITCH.get(value.lower(), (value,))
    names = isinstance(value, list | tuple) and all(isinstance(name, str) for name in value)
    if not names and not isinstance(value, bool):
        raise BadValue("This is neither a switch nor names.", "Write `true` or `[CI, Deploy]`.")
    return value


def one_or_many(item: Any) -> BeforeValidator:
    return BeforeValidator(_listed, json_schema_input_type=list[item] | item)


AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)

Login = Annotated[
    str,
    _matching(
        _LOGIN,
        "a GitHub login",
        'Name accounts, not teams, and write several as a list: `[octocat, "codex[bot]"]`.',
    ),
]
LoginOrTeam = Annotated[
    str,
    _matching(
        rf"{_LOGIN}|{TEAM_NAME}",
        "a GitHub login or team",
        "Write several as a list: `[octocat, acme/core]`.",
    ),
]
Owner = Annotated[
    str,
    _matching(
        r"\w[\w./-]*(?<!\.)(?:\[bot\])?",
        "a name that fits a `next:` label",
        "Use one word of letters, digits and hyphens, with no comma or full stop.",
    ),
]
Name = Annotated[Owner, AfterValidator(_not_operator)]
Label = Annotated[str, _matching(rf".{{1,{MAX_LABEL}}}", "a label", "Use 1 to 50 characters.")]
Prefix = Annotated[
    str,
    BeforeValidator(lambda value: value.rstrip(": ") if isinstance(value, str) else value),
    _matching(r"[^:,\n]{1,30}", "a label prefix", "Use 1 to 30 characters, no colon or comma."),
]
CommandPrefix = Annotated[
    str,
    BeforeValidator(lambda value: value.removeprefix("/") if isinstance(value, str) else value),
    _matching(r"(?:[a-z][a-z0-9_-]{0,29})?", "a command prefix", "Use one word, such as `wl`."),
]
Repo = Annotated[str, _matching(REPO_NAME, "a repository", "Write it as `owner/name`.")]
Zone = Annotated[str, AfterValidator(_zone)]
Hours = Annotated[
    str, BeforeValidator(str, json_schema_input_type=str | bool), AfterValidator(_hours)
]
Wake = Annotated[str, AfterValidator(_wake)]
Path = Annotated[str, AfterValidator(_path)]
Delay = Annotated[
    timedelta,
    BeforeValidator(_duration, json_schema_input_type=str),
    PlainSerializer(format_duration, when_used="json"),
]
Duration = Annotated[Delay, AfterValidator(_not_zero)]

Logins = Annotated[tuple[Login, ...], one_or_many(str)]
LoginsOrTeams = Annotated[tuple[LoginOrTeam, ...], one_or_many(str)]
Owners = Annotated[tuple[Owner, ...], one_or_many(str)]
Names = Annotated[tuple[Name, ...], one_or_many(str)]
Labels = Annotated[tuple[Label, ...], one_or_many(str)]
PathList = Annotated[tuple[Path, ...], one_or_many(str)]
SwitchOrNames = Annotated[
    bool | tuple[str, ...],
    BeforeValidator(_switch_or_names, json_schema_input_type=bool | str | list[str]),
]
