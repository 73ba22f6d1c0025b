"""The `open-work` program. A hook bypasses typer, whose exit code 2 would block a stop."""

import sys

from bot.openwork.hooks import run_hook
from bot.openwork.state import Scope


def main() -> None:
    args = sys.argv[1:]
    scope, words = _take_scope(args)
    if words[:1] == ["hook"] and not {"-h", "--help"} & set(words):
        run_hook(" ".join(words[1:]), scope)
    from bot.openwork.cli import run

    run(args)


def _take_scope(args: list[str]) -> tuple[Scope, list[str]]:
    given: dict[str, list[str]] = {"--as": [], "--repo": []}
    words, rest = [], iter(args)
    for word in rest:
        name, equals, value = word.partition("=")
        if name in given:
            given[name].append(value if equals else next(rest, ""))
        else:
            words.append(word)
    return Scope(given["--as"][-1] if given["--as"] else None, tuple(given["--repo"])), words
