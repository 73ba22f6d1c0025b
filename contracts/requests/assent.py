"""The other ways to say yes and no. What these lists lack is taken for neither."""

import re
from typing import Literal

LONGEST_LINE = 200

_YES = (
    r"yes|y|yeah|yea|yep|yup|ok|okay|sure(?: thing)?|absolutely|definitely|certainly|of course"
    r"|approved|i approve|agreed|i agree|confirmed|lgtm|sgtm|go ahead|go for it|proceed|please do"
    r"|do it|ship it|let's do (?:it|that)|(?:(?:that|it) )?(?:sounds|looks) good(?: to me)?"
    r"|fine (?:by|with) me|(?:that's|that is|it's) (?:fine|ok|okay)|(?:that )?works for me"
    r"|that works|\U0001f44d[\U0001f3fb-\U0001f3ff]?|:\+1:|\+1"
)
_MORE_YES = (
    r"(?:do|merge|ship|deploy|release|send|use|delete|remove)(?: (?:it|that|this|them|so))?"
    r"|go|now|with (?:it|that)|(?:we|you) (?:can|do|may|should)|(?:it|that) is|(?:that's )?right"
)
_NO = r"no|n|nope|nah|(?:please )?(?:don't|do not)(?: (?:do|ship|merge) (?:it|that|this))?"
_COURTESY = r"please|thanks|thank you|thx|cheers|then|and"
_GAP = r"[\s,.!;\u2013\u2014-]"
_WAYS: dict[Literal["yes", "no"], re.Pattern[str]] = {
    "yes": re.compile(rf"(?:{_YES})(?:{_GAP}++(?:{_YES}|{_MORE_YES}|{_COURTESY})){{0,5}}{_GAP}*"),
    "no": re.compile(rf"(?:{_NO})(?:{_GAP}++(?:{_NO}|{_COURTESY})){{0,3}}{_GAP}*"),
}
_HELLO = r"(?:hi|hello|hey|dear|(?:good )?(?:morning|afternoon|evening)|thanks|thank you)"
_GREETING = re.compile(
    rf"(?:{_HELLO}(?: (?!(?:yes|no|ok|not|but)\b)@?[\w\[\]-]+){{0,2}}(?:[,.!:]+\s*|\n| (?=yes\b))"
    r"|@[\w\[\]-]+[,:]?\s+){1,3}",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    r"(?:(?:many )?[Tt]hanks|Thank you|Cheers|Best|(?:Best |Kind )?[Rr]egards)?[,.!]?"
    r" ?(?:-? ?[A-Z][a-z]*\.?(?: [A-Z][a-z]*)?)?"
)
_RESERVATION = re.compile(r"\b(?:no|not|wait|later|but|maybe|stop|hold|tomorrow)\b", re.IGNORECASE)
_LEANING = re.compile(
    rf"(?<!\w)(?:{_YES}|{_NO}|ye+s+|yse|fine|alright|probably|maybe|perhaps|i guess|think so"
    r"|i suppose|why not|rather not|not really|should be|up to you|\U0001f44e)(?!\w)"
)
_OPEN_QUESTION = re.compile(r"^\W*(?:which|what|when|where|who|how|why)\b| or (?!no)", re.I)


def meaning_of(lines: list[str]) -> Literal["yes", "no"] | None:
    """The first line must say nothing else, and only a sign-off may follow it.

    After the word yes itself, as in "Yes go ahead", any statement may follow.
    """
    first, *more = lines
    if first[:4].lower() == "yes " and "?" not in first:
        first, more = re.split(r"[.!,;]", first, maxsplit=1)[0], []
    if len(first) > LONGEST_LINE or not all(map(_is_a_sign_off, more)):
        return None
    return next((word for word, way in _WAYS.items() if way.fullmatch(_folded(first))), None)


def without_greeting(text: str) -> str:
    greeting = _GREETING.match(text)
    return text[greeting.end() :] if greeting else text


def leans(text: str) -> bool:
    """Whether it starts as if its writer meant to say yes or no."""
    return _LEANING.search(_folded(" ".join(text[:LONGEST_LINE].split()[:8]))) is not None


def may_lean(body: str) -> bool:
    """Found without parsing."""
    return _LEANING.search(_folded(body)) is not None


def takes_yes_or_no(question: str) -> bool:
    """An `OK` to "Which one?" chooses nothing."""
    return _OPEN_QUESTION.search(question) is None


def _is_a_sign_off(line: str) -> bool:
    return bool(_SIGN_OFF.fullmatch(line)) and not _RESERVATION.search(line)


def _folded(text: str) -> str:
    return re.sub(r"[*_]", "", text.lower().replace("\u2019", "'"))
