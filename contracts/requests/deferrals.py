"""Replies that decide nothing: "later", or a question in return. Anything else is an answer."""

import re
from typing import Literal

from contracts.core.text import one_line
from contracts.requests.model import QUOTED_ANSWER
from contracts.workflow.command_parser import prose

Deferral = Literal["later", "question"]

_WHEN = r"""(?: later(?:\ on|\ today|\ this\ week)? | tomorrow(?:\ morning)?
    | tonight | soon | shortly
    | (?:next|this)\ (?:week|month|afternoon|evening) | (?:on\ )?(?:mon|tues|wednes|thurs|fri)day
    | in\ (?:an?|a\ few|\d+)\ \w+ | after\ (?:lunch|the\ \w+) )"""
_PONDER = r"""(?: think | look | check | see | decide | answer | reply | respond
    | find\ out | sleep\ on
    | (?:get|come|circle)\ back | let\ you\ know | tell\ you | (?:take|have)\ a\ look )"""
_LATER = re.compile(
    rf"""(?:maybe\ |perhaps\ )?later(?:\ on|\ today|\ this\ week)?
    | not\ (?:right\ |just\ )?now | not\ yet | tbd | undecided | busy(?:\ (?:right\ )?now)?
    | (?:hold|hang)\ on | (?:one|just\ an?|give\ me\ an?)\ (?:sec|second|moment|minute|hour|day)
    | (?:i'?m\ |i\ am\ )?(?:not\ sure|unsure|(?:still\ )?thinking(?:\ about\ it)?)(?:\ yet)?
    | (?:no\ idea | dunno | idk | (?:i\ )?(?:don'?t|do\ not)\ know | (?:i\ )?can'?t\ say)(?:\ yet)?
    | (?:ask|remind|ping)\ me(?:\ again)?\ {_WHEN}
    | let'?s\ (?:decide|discuss|talk|revisit)(?:\ about)?(?:\ (?:it|this|that))?\ {_WHEN}
    | (?:let\ me|(?:i'?ll|i\ will|will|(?:i\ )?(?:need|have)\ to))\ {_PONDER}
        (?:\ (?:about|at|into|to|on|it|this|that|you|over|first|and|{_PONDER}))*(?:\ {_WHEN})?
    """,
    re.VERBOSE,
)
_FILLER = re.compile(
    r"hm+|um+|hi|hey|sorry|thanks|thank you|please|wait|well|maybe|(?:it )?depends|good question"
    r"|ok|okay"
)
_TIME = re.compile(_WHEN, re.VERBOSE)
_UNMARKED_QUESTION = re.compile(
    r"(?:what|why|how|where|who) (?:do|does|did|would|should|about)\b|which one\b(?!.* fine)"
    r"|(?:can|could) you (?:explain|clarify|elaborate)\b"
)
_DECIDES_ANYWAY = re.compile(
    r"^(?:yes|no|sure)[,;]? (?!but |or |idea)\w|why not\W*$|, (?:ok|okay|alright|will you)\W*$"
)
_SENTENCE_END = re.compile(r"(?<=[.!?\uff1f\u2026])\s+|\n+")
_CLAUSE_END = re.compile(r"[,;:\u2013\u2014]| - ")


def deferral_in(text: str) -> Deferral | None:
    """A question counts unless a decision comes before it, as in "Use v2. Any objections?"."""
    puts_off = False
    for sentence in _SENTENCE_END.split(text.lower().replace("\u2019", "'").strip()):
        if sentence.rstrip("!*_ ").endswith(("?", "\uff1f")) or _UNMARKED_QUESTION.match(sentence):
            return None if _DECIDES_ANYWAY.search(sentence) else "question"
        clauses = (clause.strip(" .!*_\u2026") for clause in _CLAUSE_END.split(sentence))
        for clause in (each for each in clauses if each and not _FILLER.fullmatch(each)):
            if not (_LATER.fullmatch(clause) or (puts_off and _TIME.fullmatch(clause))):
                return "later" if puts_off and _is_an_excuse(clause) else None
            puts_off = True
    return "later" if puts_off else None


def deferring_words(body: str, code: str) -> str:
    """The start of a comment on the request `code`, if it is a deferral, and else nothing."""
    first = re.split(r"\n(?:--|Sent from |Get Outlook )", prose(body))[0]
    words = one_line(first, QUOTED_ANSWER)
    if code and words.upper().startswith(code):
        words = words[len(code) :].lstrip(" :,")
    return words if deferral_in(words) else ""


def time_in(text: str) -> str | None:
    """The time that a deferral names, such as `tomorrow`."""
    named: list[str] = _TIME.findall(text.lower())
    return named[-1].removeprefix("on ") if named else None


def _is_an_excuse(clause: str) -> bool:
    return clause.startswith(("i'm ", "i am ", "im ", "in a ", "on a ", "driving", "travel"))
