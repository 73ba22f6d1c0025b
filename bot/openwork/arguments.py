"""Telling the items in a disposition from the words that follow them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from bot.client.names import read_item, read_repo
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.times.when import split_when

_LINEAR = re.compile(
    r"(?:https://linear\.app/[^/\s]+/issue/)?([A-Z][A-Z0-9]{0,9}-\d+)(?:/\S*)?", re.I
)
_ANY_ZONE = ZoneInfo("UTC")
_GITHUB = re.compile(r"#?\d+|\S+#\d+|https?://\S+/(?:issues|pull)/\d+\S*")


def split_items(
    verb: str, words: Sequence[str], repos: Sequence[str] = ()
) -> tuple[list[ItemRef | str], list[str]]:
    """All the leading words that name items are items. A lone `--repo` stands in for the clone."""
    count = next((n for n, word in enumerate(words) if not _is_item(word, n)), len(words))
    if verb == "park" and count > 1 and _is_a_time(words[count - 1 :]):
        count -= 1
    names, rest = words[:count], list(words[count:])
    if not names:
        raise InputError("Name an item first, as `owner/name#12`, a URL or a Linear `ENG-12`.")
    if verb == "park" and count > 1 and not rest:
        raise InputError(f"Say when. To wait for an item, write `until {names[-1]}`.")
    is_set_off = verb == "park" or (len(rest) == 1 and " " in rest[0])
    unsure = next((name for name in names[1:] if name.isdecimal()), None)
    if unsure and not (names[0].isdecimal() and is_set_off):
        raise InputError(
            f"{unsure} may be an item or a part of the text. Write an item as '#{unsure}', "
            "or put the whole text in quotes."
        )
    return list(dict.fromkeys(_item(name, repos) for name in names)), rest


def _is_a_time(words: Sequence[str]) -> bool:
    """As are `15 Jan` and `2 days`, though they start like an item."""
    try:
        when, _ = split_when(" ".join(words), written_at=datetime.now(UTC), zone=_ANY_ZONE, repo="")
    except InputError:
        return False
    return words[0].isdecimal() and isinstance(when, datetime)


def _is_item(word: str, position: int) -> bool:
    """Past the first word, `utf-8` is text and `ENG-8` an issue."""
    linear = _LINEAR.fullmatch(word)
    return bool(_GITHUB.fullmatch(word) or (linear and (position == 0 or linear[1].isupper())))


def _item(word: str, repos: Sequence[str]) -> ItemRef | str:
    if len(repos) == 1 and (number := word.removeprefix("#")).isdecimal():
        return read_item(f"{read_repo(repos[0])}#{number}")
    linear = _LINEAR.fullmatch(word)
    return linear[1].upper() if linear else read_item(word)
