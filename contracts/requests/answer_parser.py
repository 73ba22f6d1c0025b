"""Answers as people type them in a comment, a mail or a chat: `yes`, or `K7Q yes, M3X no`."""

import re
from functools import partial
from itertools import takewhile
from typing import Literal, NamedTuple

from contracts.core.text import one_line
from contracts.requests.answer_codes import ANY_CODE, CODE
from contracts.requests.assent import leans, may_lean, meaning_of, without_greeting
from contracts.workflow.command_parser import prose

LONGEST_MESSAGE = 2000
MOST_REPLIES = 10

_WORD = r"(?:yes|no)\b"
_WORDS: dict[str, Literal["yes", "no"]] = {"yes": "yes", "no": "no"}
_GAP = r"[\s:,.)\u2013\u2014-]"
_YES_OR_NO = re.compile(
    rf"(?P<word>{_WORD})(?P<rest>(?:[.!,;:]|\s*[\u2013\u2014]|\s-\s|\s(?:please|thanks)\b)[^?]*"
    r"|\s[^\w?]*)?",
    re.IGNORECASE,
)
_CODE_FIRST = re.compile(rf"\(?(?P<code>{ANY_CODE})(?:{_GAP}+|$)(?P<text>.*)", re.I | re.DOTALL)
_CODE_LAST = re.compile(rf"({_WORD}){_GAP}+\(?({ANY_CODE})\b[\s,;.!)]*(?:and\s+)?", re.IGNORECASE)
# In the middle of a line a code may be prose, so there it needs its yes or no.
_NEXT_REPLY = re.compile(
    rf"[,;]?\n(?={CODE}(?:{_GAP}|$))|(?:[,;]\s*|\s)(?:and\s)?(?={ANY_CODE}{_GAP}+{_WORD})",
    re.IGNORECASE,
)
# It is tried only at the start of a run of marks, or a long run would take quadratic time.
_EMPHASIS = re.compile(
    rf"(?<![*_`])[*_`]++({ANY_CODE}|yes|no|{ANY_CODE} (?:yes|no))[*_`]+", re.IGNORECASE
)
_SIGNATURE = re.compile(r"--$|Sent from |Get Outlook ")
_CANDIDATE = re.compile(r"\b_*(?:yes|no)_*\b", re.IGNORECASE)
_A_CODE = re.compile(rf"(?<![^\W_]){ANY_CODE}(?![^\W_])", re.IGNORECASE)


class Reply(NamedTuple):
    """`word` is the yes or no that `text` starts with. What follows it may be a condition.

    Other words for them are kept in brackets, as in `yes (OK)`, so they are never a bare yes.
    """

    code: str | None
    text: str
    word: Literal["yes", "no"] | None


def read_replies(message: str, *, loosely: bool = True) -> list[Reply]:
    """Words with no code are a reply only if they are a yes or a no. `No idea` is neither."""
    text = "\n".join(_own_lines(message))
    text, reply = without_greeting(text) if loosely else text, partial(_reply, loosely=loosely)
    if text and not _CODE_LAST.sub("", text):
        return [reply(code, word) for word, code in _CODE_LAST.findall(text)]
    pieces = ((_CODE_FIRST.fullmatch(piece), piece) for piece in _NEXT_REPLY.split(text))
    found = [reply(m["code"], m["text"]) if m else reply(None, piece) for m, piece in pieces]
    return found if found[0].code or found[0].word else []


def may_answer(body: str) -> bool:
    """Found without parsing."""
    return _CANDIDATE.search(body) is not None or may_lean(body)


def may_name_a_request(body: str) -> bool:
    return _A_CODE.search(body) is not None


def answering_words(body: str, *, loosely: bool = True) -> str:
    """What the writer of a comment typed, if it starts with a yes or a no, and else nothing.

    It is at most one character over `LONGEST_MESSAGE`, so that a rule can see an excess. Unless
    it is read `loosely`, only the very words count, with no greeting above them.
    """
    if not may_answer(body):
        return ""
    # A list may hold the conditions of a yes, and gives no replies of its own.
    text = prose(body, lambda listed: not _NEXT_REPLY.search("\n".join(["", *_own_lines(listed)])))
    words = "\n".join(_own_lines(text))[: LONGEST_MESSAGE + 1]
    return words if any(reply.word for reply in read_replies(words, loosely=loosely)[:1]) else ""


def sounds_like_an_answer(body: str) -> bool:
    return may_lean(body) and leans(without_greeting("\n".join(_own_lines(prose(body)))))


def _own_lines(message: str) -> list[str]:
    lines = (one_line(line, LONGEST_MESSAGE + 1) for line in message.splitlines())
    own = takewhile(lambda line: not _SIGNATURE.match(line), lines)
    return [_EMPHASIS.sub(r"\1", line) for line in own if line]


def _reply(code: str | None, text: str, *, loosely: bool) -> Reply:
    if code:
        text = re.sub(rf"\s+\(?{code}\)?\.?$", "", text, flags=re.IGNORECASE)
    first, *more = text.split("\n")
    said = _YES_OR_NO.fullmatch(first)
    word = _WORDS.get(said["word"].casefold()) if said else None
    text = " ".join([first, *more]).strip()
    if loosely and not word and (word := meaning_of([first, *more])):
        text = text if text.lower().startswith(f"{word} ") else f"{word} ({text})"
    return Reply(code and code.upper(), text, word)
