"""Telling the items in a disposition from the words that follow them."""

import re
from collections.abc import Sequence

from bot.cli.arguments import read_item
from contracts.base import InputError
from contracts.refs import ItemRef

_LINEAR = re.compile(
    r"(?:https://linear\.app/[^/\s]+/issue/)?([A-Z][A-Z0-9]{0,9}-\d+)(?:/\S*)?", re.I
)
_GITHUB = re.compile(r"#?\d+|\S+#\d+|https?://\S+/(?:issues|pull)/\d+\S*")


def split_items(words: Sequence[str]) -> tuple[list[ItemRef | str], list[str]]:
    """All the leading words that name items are items."""
    count = next((n for n, word in enumerate(words) if not _is_item(word, n)), len(words))
    names, rest = words[:count], list(words[count:])
    if not names:
        raise InputError("Name an item first, as `owner/name#12`, a URL or a Linear `ENG-12`.")
    if unsure := next((name for name in names[1:] if name.isdecimal()), None):
        raise InputError(
            f"{unsure} may be an item or a part of the text. Write an item as '#{unsure}', "
            "or put the whole text in quotes."
        )
    return list(dict.fromkeys(map(_item, names))), rest


def _is_item(word: str, position: int) -> bool:
    """Past the first word, `utf-8` is text and `ENG-8` an issue."""
    linear = _LINEAR.fullmatch(word)
    return bool(_GITHUB.fullmatch(word) or (linear and (position == 0 or linear[1].isupper())))


def _item(word: str) -> ItemRef | str:
    linear = _LINEAR.fullmatch(word)
    return linear[1].upper() if linear else read_item(word)
