"""Making a comment command from the words that were typed."""

import re
from collections.abc import Mapping, Sequence
from itertools import dropwhile

from bot.client.coding_agent import agents_session
from bot.config.settings import Settings
from contracts.core.base import InputError
from contracts.workflow.commands import MAX_TEXT, OPTIONS, CommandLine, is_plain

_OPTION_WORD = re.compile(rf"({'|'.join(OPTIONS)})=(.*)", re.IGNORECASE)


def command_line(
    name: str, words: Sequence[str], options: Mapping[str, str | None], settings: Settings
) -> CommandLine:
    """A word such as `next=qa` is an option. Inside a longer argument it is only text."""
    found = [(word, _OPTION_WORD.fullmatch(word)) for word in words]
    chosen = {"as": settings.actor, "session": settings.session or agents_session()}
    chosen |= {match[1].lower(): match[2] for _, match in found if match}
    chosen |= {key: value for key, value in options.items() if value is not None}
    text = " ".join(word for word, match in found if not match)
    if len(text) > MAX_TEXT:
        raise InputError(f"A command can hold {MAX_TEXT} characters. Post the rest as a comment.")
    given = {key: value for key, value in chosen.items() if value}
    later = dropwhile(lambda word: not word.lower().startswith("wake="), words)
    after_wake = sum(len(word.split()) for word in later if not _OPTION_WORD.fullmatch(word))
    after_wake = after_wake if is_plain(given.get("wake", "")) else 0
    typed = CommandLine(name=name, text=text, options=given, after_wake=after_wake)
    # As the App will read it, which is also how a retry recognises it.
    return CommandLine.of(name, typed.line().partition(" ")[2])
