"""Whether someone has written anything into an issue template."""

import re

_MARKS = re.compile(r"^(?:[\s>*+_`-]|\d{1,3}[.)]|\[[ xX]\])+")
_TAG = re.compile(r"<[^<>]*>")
_TITLE = re.compile(r"\s*(?:#{1,6}\s|(?:\*\*|__)[^*_]+(?:\*\*|__):?\s*$)")
_LABEL = re.compile(r"\s*(?:[*+-] )?(?:\*\*|__)[^*_]+(?::(?:\*\*|__)|(?:\*\*|__):)")
_PLACEHOLDER = re.compile(
    r"""no\ response | none | n/?a | tb[acd] | to-?do | [^:]{1,40}: | \[[^\[\]]*\] | \{.*\}
    | (?:criteri(?:on|a)|item|step|task|requirement)\ ?\d
    | a\ clear\ and\ concise\ description\ .* | add\ any\ other\ context\ .*
    | (?:please\ )?describe\ (?:the|your|what|why|how)\ .*
    | i(?:\ have|'ve)?\ (?:searched|read|checked|agree)\b.*""",
    re.IGNORECASE | re.VERBOSE,
)


def is_title(line: str) -> bool:
    return bool(_TITLE.match(line) or _LABEL.match(line))


def says_something(line: str) -> bool:
    """Titles, empty bullets and a template's own prompts say nothing."""
    if _TITLE.match(line) or line.lstrip().startswith(("```", "~~~")):
        return False
    label = _LABEL.match(line)
    text = _MARKS.sub("", _TAG.sub("", line[label.end() if label else 0 :])).strip(" \t*_.`")
    return any(map(str.isalpha, text)) and not _PLACEHOLDER.fullmatch(text)
