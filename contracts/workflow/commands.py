"""One command, as it is typed on one line."""

import re
from typing import Self

from pydantic import Field

from contracts.core.base import InputError, Model
from contracts.core.markup import rewrite

MAX_TEXT = 2000
MAX_COMMANDS = 50
OPTIONS = ("as", "session", "wake", "next")

QUOTE = r"""(?:"[^"]*"|\u201c[^\u201c\u201d]*\u201d|'[^']*'(?!\w)|\u2018[^\u2018\u2019]*\u2019)"""
_KEY = rf"(?<!\S)(?P<key>(?ai:{'|'.join(OPTIONS)}))"
_OPTION = re.compile(
    rf"{_KEY}(?:\\(?P<escaped>\\*=)|=(?:(?P<quoted>{QUOTE})[,;.]?(?!\S)|(?P<bare>\S*))\s*)"
    rf"|(?:(?<!\w)|(?<==)){QUOTE}"
)
_LOOKS_LIKE_OPTION = re.compile(rf"{_KEY}(?=\\*=)|(?:(?<!\w)|(?<==)){QUOTE}")


class CommandLine(Model):
    name: str
    text: str = ""
    options: dict[str, str] = Field(default_factory=dict)
    after_wake: int = 0
    """How many words of the text followed a plain `wake=`, and so may be the rest of its value."""
    too_long: bool = False

    @classmethod
    def of(cls, name: str, rest: str) -> Self:
        """The command `name`, with the rest of its line split into text and options."""
        text, options, after_wake = _split(re.sub(r"<\\(\\*!--)", r"<\1", rest))
        too_long = any(len(part) > MAX_TEXT for part in (text, *options.values()))
        return cls(
            name=name.lower(),
            text=text[:MAX_TEXT],
            options={key: value[:MAX_TEXT] for key, value in options.items()},
            after_wake=0 if too_long else after_wake,
            too_long=too_long,
        )

    def wake_and_note(self) -> str:
        """The text with `wake=` at its start, and what was typed before it set off as a note."""
        if not (wake := self.options.get("wake")):
            return self.text
        words = self.text.split()
        cut = len(words) - self.after_wake
        return ": ".join(filter(None, (" ".join([wake, *words[cut:]]), " ".join(words[:cut]))))

    def line(self, prefix: str = "") -> str:
        """The line that reads back as this command. Line breaks in the text become spaces."""
        text = re.sub(r"[\r\n]+", " ", self.text).strip() + "…" * self.too_long
        shown, movable = _escaped(text), dict(self.options)
        if self.after_wake:
            place = [word.start() for word in re.finditer(r"\S+", shown)][-self.after_wake]
            shown = f"{shown[:place]}wake={movable.pop('wake')} {shown[place:]}"
        last = [f"{key}={v if is_plain(v) else _quoted(v)}" for key, v in movable.items()]
        first = [f"{key}={_quoted(value)}" for key, value in movable.items()]
        # Options go last, unless a quote left open in the text would swallow them there.
        for words in ([shown, *last], [*first, shown]):
            rest = " ".join(filter(None, words))
            if _split(rest) == (text, self.options, self.after_wake):
                rest = re.sub(r"<(\\*!--)", r"<\\\1", rest)
                return "/" + " ".join(filter(None, (prefix, self.name, rest)))
        raise InputError(
            f"The options do not fit on a command line. Use only {', '.join(OPTIONS)}, "
            "with values that hold no quotes or line breaks."
        )


def is_plain(value: str) -> bool:
    """Whether an option's value needs no quotes."""
    return re.fullmatch(r"[\w#@/:.+\[\]-]+", value) is not None


def _split(rest: str) -> tuple[str, dict[str, str], int]:
    """A repeated option stays in the text, where a rule or a reader will see it."""
    options: dict[str, str] = {}
    kept, done, before_wake = [], 0, None
    for found in _OPTION.finditer(_without_code(rest)):
        key = (found["key"] or "").lower()
        if found["escaped"]:
            kept.append(rest[done : found.end("key")])
            done = found.start("escaped")
        elif key and options.setdefault(key, value := _value(found, rest)) == value:
            kept.append(rest[done : found.start()])
            done = found.end()
            if key == "wake":
                before_wake = "".join(kept) if is_plain(value) and not found["quoted"] else None
    text = "".join(kept) + rest[done:]
    after_wake = "" if before_wake is None else text.removeprefix(before_wake)
    return text.strip(), options, len(after_wake.split())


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
    value = re.sub(r"[\r\n]", " ", value)
    return f"'{value}'" if '"' in value else f'"{value}"'
