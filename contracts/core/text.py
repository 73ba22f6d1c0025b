"""Users' text stays text, wherever it is written: in Markdown, a terminal or an agent's context."""

import re
from datetime import datetime, timedelta, tzinfo

# GitHub looks for mentions and links after it has decoded escapes and entities, so only a real
# character between the halves stops it. This one has no width.
_BREAK = "\u200b"

_ANSI = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_UNSEEN = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f"  # controls, other than white space
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # changes of direction
    r"\u200b\u2060\ufeff\U000e0000-\U000e007f"  # no width; tags can spell a hidden message
    r"\ud800-\udfff]"  # half a character, which cannot be encoded
)
_INSIDE_A_LINK = re.compile(
    r"""(?<=@)(?!\s)                        # @name, and mail addresses
      | (?<=\#)(?=\d|$) | (?<=gh-)(?=\d)    # references to items
      | (?<=:)(?=//) | (?<=www)(?=\.)       # addresses
      | (?<=/issues/)(?=\d) | (?<=/pull/)(?=\d) | (?<=/discussions/)(?=\d)
      | (?<=:)(?=[a-z][\w+-]*:|[+-]1:)      # emoji codes
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MARKUP = re.compile(r"[\\`*\[\]~$]|(?<![^\W_])_|_(?![^\W_])|^[#/+=-]")
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)](?: |$))")
_HTML = re.compile(r"[<|]|&(?=#?\w+;)|^>|(?<=--)>|(?<=--!)>")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "|": "&vert;"}

_A_NAME = re.compile(r"[\w#/:.-]+", re.ASCII)

_UNITS = {"day": timedelta(days=1), "hour": timedelta(hours=1), "minute": timedelta(minutes=1)}


def one_line(text: str, limit: int = 200) -> str:
    """At most `limit` visible characters on one line."""
    line = " ".join((text if text.isprintable() else _UNSEEN.sub("", _ANSI.sub("", text))).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def plain(text: str, limit: int = 200) -> str:
    """Markdown that looks as typed, and cannot mention, link, command or break a table.

    `limit` counts what the reader sees; escapes come on top.
    """
    line = one_line(text, limit)
    if line.replace(" ", "").isalnum():
        return line
    line = _INSIDE_A_LINK.sub(_BREAK, line)
    line = _LIST_NUMBER.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", line))
    return _HTML.sub(lambda found: _ENTITIES[found[0]], line)


def as_title(text: str) -> str:
    """An issue's title, which takes no escapes, and must not mention or link either."""
    return _INSIDE_A_LINK.sub(_BREAK, one_line(text, 256))[:256]


def as_code(text: str, limit: int = 80) -> str:
    """An inline code span that the text cannot leave."""
    if len(text) <= limit and _A_NAME.fullmatch(text):
        return f"`{text}`"
    # No spelling of a bar works both in a table and outside one, so a look-alike stands in.
    line = one_line(text, limit).replace("|", "\N{DIVIDES}")
    line = re.sub(r"(?<=<)(?=!--)|(?<=--)(?=!?>)", _BREAK, line)
    ticks = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line or ' '}`"


def fenced(text: str, limit: int) -> str:
    """A code block that the text cannot leave, and in which no line can pose as a marker."""
    shown = _UNSEEN.sub("", _ANSI.sub("", "\n".join(text.splitlines()))).strip("\n")
    shown = re.sub(r"(?<=<)(?=!--)|(?<=``)(?=`)", _BREAK, shown)
    return f"```text\n{shown[:limit]}{'…' * (len(shown) > limit)}\n```"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def moment(at: datetime, zone: tzinfo) -> str:
    """Such as `Fri 15 Jan 2027 09:00 CET`, which `/park` reads back."""
    local = at.astimezone(zone)
    weekday, month, day, clock, year = local.ctime().split()  # English, whatever the locale.
    return f"{weekday} {day} {month} {year} {clock[:5]} {local.tzname()}"


def span(delta: timedelta) -> str:
    """Such as `3 days`, rounded down. A day and a half is `36 hours`."""
    for name, unit in _UNITS.items():
        count, rest = divmod(abs(delta), unit)
        if count > 1:
            return f"{count} {name}s"
        if count == 1 and rest < _UNITS["minute"]:
            return f"1 {name}"
    return "less than a minute"
