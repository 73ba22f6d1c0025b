"""Text from GitHub is quoted line by line, so that none of it can pose as the prompt's own."""

import json
from collections.abc import Sequence

from contracts.core.text import one_line
from handlers.views.plain_text import printable


def quote(text: str, limit: int, rest: str, *, tail: bool = False) -> str:
    """At most `limit` characters, from the end if `tail`. `rest` says where all of it is."""
    whole = "\n".join(map(_visible, text.splitlines())).strip("\n")
    kept = whole[-limit:] if tail else whole[:limit]
    block = "\n".join(f"> {line}".rstrip() for line in kept.split("\n"))
    if kept == whole:
        return block
    end = "first" if tail else "last"
    return f"{block}\n\n(The {end} {len(whole) - limit:,} characters are left out. See {rest})"


def _visible(line: str) -> str:
    """Spaces and tabs matter in code, so a line with nothing to hide stays as it is."""
    return line if line.replace("\t", "").isprintable() else printable(line)


def inline(text: str) -> str:
    """A title, a path or a check's name. None of them can be longer than this."""
    return json.dumps(one_line(text, 4096), ensure_ascii=False)


def newest(blocks: Sequence[str], room: int, what: str, rest: str) -> list[str]:
    """The last blocks that fit in `room` characters, after a line that counts the others."""
    kept: list[str] = []
    for block in reversed(blocks):
        if (room := room - len(block)) < 0:
            break
        kept.insert(0, block)
    left_out = len(blocks) - len(kept)
    return [f"({what} left out: {left_out}. See {rest})"] * bool(left_out) + kept


def section(heading: str, blocks: Sequence[str]) -> list[str]:
    return [heading, *blocks] if blocks else []
