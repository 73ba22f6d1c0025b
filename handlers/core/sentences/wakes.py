"""Why a wake fired, or cannot."""

from collections.abc import Callable
from datetime import datetime
from zoneinfo import ZoneInfo

from contracts.core.base import InputError
from contracts.core.text import as_code
from contracts.times.when import parse_when, split_when
from handlers.core.sentences import Sentences


def _refusal_by(parse: Callable[..., object]) -> Callable[..., str]:
    """The parser knows best what is wrong with a text, so it is asked again."""

    def refusal(typed: str, at: str, zone: str) -> str:
        try:
            parse(typed, written_at=datetime.fromisoformat(at), zone=ZoneInfo(zone), repo="a/b")
        except InputError as error:
            return str(error)
        return f"{as_code(typed)} could not be read when it was set. Set it again."

    return refusal


def _blocked(items: str, private: str) -> str:
    names = [*map(as_code, items.split()), *(["a private item"] if int(private) else [])]
    return f"It is blocked by {' and '.join(names)}, so it cannot be claimed yet."


SENTENCES: Sentences = {
    "time-came": "The time it waited for has come.",
    "replied": "{by:code} replied.",
    "checks-ended": "The other checks {result}.",
    "item-completed": "{item:code} was closed.",
    "item-not-planned": "{item:code} was closed as not planned.",
    "item-merged": "{item:code} was merged.",
    "item-unmerged": "{item:code} was closed without merging.",
    "item-missing": "{item:code} was deleted, transferred or put out of the App's sight.",
    "unlinked": "What it waited for was unlinked, moved or deleted.",
    "waited-too-long": "What it waited for did not happen within {length}.",
    "no-reply": "What it waited for did not happen within {length}.",
    "blocked": _blocked,
    "blocker-hidden": (
        "The App cannot see one of its blockers, so nobody can claim it. "
        "Unlink that blocker if it is closed, or install the App on its repository."
    ),
    "unblocked": "Nothing blocks it now.",
    # Why a wake cannot fire.
    "unreadable-wake": _refusal_by(parse_when),
    "unreadable-wake-and-note": _refusal_by(split_when),
    "time-passed": "{time} has passed. Name a later time, such as `2d`.",
    "no-time": "The label names no time; only a command can set one.",
    "no-checks": "Only a pull request has checks to wait for. On an issue, try `pr`.",
    "no-pr": "No open pull request is linked to this item. Link one, or wait for it by number.",
    "no-blockers": (
        "Nothing open blocks this item. Add a blocker, or wait for an item by its number."
    ),
    "no-such-item": "{item:code} does not exist, or the App cannot see it.",
    "already-closed": "{item:code} is already closed, so it cannot wake this item.",
    "waits-for-itself": "An item cannot wait for itself.",
    "waits-in-a-cycle": "{item:code} waits for this item, so neither would ever wake.",
}
