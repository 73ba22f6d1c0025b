"""Adding `as=` to the commands in a text, for a reader whose account is shared."""

import re

from handlers.fold.rulebook import RULEBOOK

_TAKE_WORDS = {name for name, command in RULEBOOK.commands.items() if command.arguments}
_NAMES = "|".join(map(re.escape, [*RULEBOOK.commands, "help"]))
_COMMAND = re.compile(rf"(?m)(?:^|(?<=`)(?<!\[`))/({_NAMES})( [^`\n]*)?(?=`|$)")
"""A line or a code span. A link's text is what somebody typed, and no suggestion."""


def with_as_name(markdown: str, as_name: str | None) -> str:
    def add(found: re.Match[str]) -> str:
        name, words = found[1], found[2] or ""
        only_named = name in _TAKE_WORDS and not words
        return found[0] if only_named or " as=" in words else f"{found[0]} as={as_name}"

    return _COMMAND.sub(add, markdown) if as_name else markdown
