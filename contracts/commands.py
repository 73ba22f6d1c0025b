"""One command, as it is typed on one line."""

import re
from typing import Self

from pydantic import Field

from contracts.base import InputError, Model
from contracts.markup import rewrite

MAX_TEXT = 2000
MAX_COMMANDS = 50
OPTIONS = ("as", "session", "wake", "next")

_QUOTE = r"""(?:"[^"]*"|\u201c[^\u201c\u201d]*\u201d|'[^']*'(?!\w)|\u2018[^\u2018\u2019]*\u2019)"""
_KEY = rf"(?<!\S)(?P<key>(?ai:{'|'.join(OPTIONS)}))"
_OPTION = re.compile(
    rf"{_KEY}(?:\\(?P<escaped>\\*=)|=(?:(?P<quoted>{_QUOTE})[,;.]?(?!\S)|(?P<bare>\S*))\s*)"
    rf"|(?:(?<!\w)|(?<==)){_QUOTE}"
)
_LOOKS_LIKE_OPTION = re.compile(rf"{_KEY}(?=\\*=)|(?:(?<!\w)|(?<==)){_QUOTE}")


class CommandLine(Model):
    name: str
    text: str = ""
    options: dict[str, str] = Field(default_factory=dict)
    too_long: bool = False

    @classmethod
    def of(cls, name: str, rest: str) -> Self:
        """The command `name`, with the rest of its line split into text and options."""
        text, options = _split(re.sub(r"<\\(\\*!--)", r"<\1", rest))
        return cls(
            name=name.lower(),
            text=text[:MAX_TEXT],
            options={key: value[:MAX_TEXT] for key, value in options.items()},
            too_long=any(len(part) > MAX_TEXT for part in (text, *options.values())),
        )

    def line(self, prefix: str = "") -> str:
        """The line that reads back as this command. Line breaks in the text become spaces."""
        text = re.sub(r"[\r\n]+", " ", self.text).strip() + "…" * self.too_long
        options = [f"{key}={_quoted(value)}" for key, value in self.options.items()]
        # Options go last, unless a quote left open in the text would swallow them there.
        for words in ([_escaped(text), *options], [*options, _escaped(text)]):
            rest = " ".join(filter(None, words))
            if _split(rest) == (text, self.options):
                rest = re.sub(r"<(\\*!--)", r"<\\\1", rest)
                return "/" + " ".join(filter(None, (prefix, self.name, rest)))
        raise InputError(
            f"The options do not fit on a command line. Use only {', '.join(OPTIONS)}, "
            "with values that hold no quotes or line breaks."
        )


def _split(rest: str) -> tuple[str, dict[str, str]]:
    """A repeated option stays in the text, where a rule or a reader will see it."""
    options: dict[str, str] = {}
    kept, done = [], 0
    for found in _OPTION.finditer(_without_code(rest)):
        key = (found["key"] or "").lower()
        if found["escaped"]:
            kept.append(rest[done : found.end("key")])
            done = found.start("escaped")
        elif key and options.setdefault(key, value := _value(found, rest)) == value:
            kept.append(rest[done : found.start()])
            done = found.end()
    return ("".join(kept) + rest[done:]).strip(), options


def _value(found: re.Match[str], rest: str) -> str:
    if found["quoted"]:
        return rest[slice(*found.span("quoted"))][1:-1]
    return rest[slice(*found.span("bare"))].rstrip(",;").strip("`")


def _without_code(text: str) -> str:
    """The text with its code spans blanked out, and every position kept."""
    return rewrite(text, code=lambda span: "`" * len(span), comment=str)


def _escaped(text: str) -> str:
    """Words that would read as options get a backslash, which Markdown does not show."""
    words = _LOOKS_LIKE_OPTION.finditer(_without_code(text))
    cuts = [0, *(found.end() for found in words if found["key"])]
    return "\\".join(text[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True))


def _quoted(value: str) -> str:
    if re.fullmatch(r"[\w#@/:.+\[\]-]*", value):
        return value
    value = re.sub(r"[\r\n]", " ", value)
    return f"'{value}'" if '"' in value else f'"{value}"'
