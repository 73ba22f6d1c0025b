"""Code spans and HTML comments inside one paragraph, found in a single pass.

A full inline parse gives no positions, and is slow on bodies made to be awkward.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator

_OPENING = re.compile(r"\\.|`+|<!--")


def rewrite(paragraph: str, *, code: Callable[[str], str], comment: Callable[[str], str]) -> str:
    """The paragraph, with each code span and each comment passed through its function."""
    if "`" not in paragraph and "<!--" not in paragraph:
        return paragraph
    parts, done = [], 0
    for start, end in _spans(paragraph):
        change = code if paragraph[start] == "`" else comment
        parts += [paragraph[done:start], change(paragraph[start:end])]
        done = end
    return "".join(parts) + paragraph[done:]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    closings: defaultdict[str, list[int]] = defaultdict(list)
    for closing in re.finditer(r"`+|-->", text):
        closings[closing[0]].append(closing.end())
    at = 0
    while opening := _OPENING.search(text, at):
        at = opening.end()
        ends = closings["-->" if opening[0] == "<!--" else opening[0]]
        if (index := bisect(ends, at)) < len(ends):
            at = ends[index]
            yield opening.start(), at
