"""Text from GitHub, made fit for a terminal."""

import re
from html import unescape

from contracts.core.text import one_line

_CODE_OR_ESCAPE = re.compile(r"(`+).+?\1|\\([!-/:-@\[-`{-~])|&\w+;")


def readable(markdown: str) -> str:
    """The App's Markdown without its escapes."""
    text = _CODE_OR_ESCAPE.sub(lambda m: m[0] if m[1] else m[2] or unescape(m[0]), markdown)
    return printable(text)


def printable(text: str) -> str:
    """With nothing that a terminal would obey."""
    return "\n".join(map(_indented_line, text.splitlines()))


def _indented_line(line: str) -> str:
    return " " * (len(line) - len(line.lstrip())) + one_line(line, len(line))
