"""Reading a decision record (an ADR): whether a file is one, whether it stands, and its title."""

import re
from pathlib import PurePosixPath

from contracts.core.markdown import Document, without_comments

_ATTACHMENTS = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".drawio", ".puml", ".mmd"}
_HOUSEKEEPING = re.compile(
    r"\..*|(?:readme|_?index|contributing|toc|summary)(?:\.[\w-]+)?", re.IGNORECASE
)
_TEMPLATE_WORDS = re.compile(
    r"templates?|tmpl|tpl|skeleton|m?adrs?|rfc|decisions?|records?|architecture|\d+|x+|n{3,}|y{4}"
    r"|mm|dd|bare|minimal|short|long|full|simple|blank|new|use|markdown|nygard|title|md"
)
_A_TEMPLATE = re.compile(r"templates?|tmpl|tpl|skeleton|x{3,}|n{3,}")
_BLANK_TITLE = re.compile(
    r"(?:(?:adr|rfc)?[\W\d]{0,12}(?:n+|x+|number)?\W{1,4})?"
    r"(?:[\[{<]++[^\]}>]*[\]}>]+|(?:short )?title(?: of .*)?)",
    re.IGNORECASE,
)
_STATUS = re.compile(
    r"^[ \t>*_|#+-]{0,12}status[ \t*_]{0,4}(?:[:|=][ \t*_]{0,6}|$)\s{0,9}(?:[=-]{3,}\s{1,9})?(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_DROPPED = re.compile(
    r"[\W_]*(?:rejected|super[sc]eded|withdrawn|deprecated|abandoned|declined|obsolete|replaced by"
    r"|not accepted|cancell?ed)(?![a-z])",
    re.IGNORECASE,
)
_CHOICES = re.compile(r"(?:proposed|accepted|draft)\W*[|/,]\W*(?:accepted|rejected)", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A\ufeff?---\s*\n.*?\n---\s*\n", re.DOTALL)


def is_decision(path: str) -> bool:
    file = PurePosixPath(path)
    if file.suffix.lower() in _ATTACHMENTS or _HOUSEKEEPING.fullmatch(file.stem):
        return False
    return not any(map(_names_a_template, (file.stem, file.parent.name, file.suffix)))


def _names_a_template(name: str) -> bool:
    """`adr-template-minimal` does, and `0007-email-templates` is a decision about templates."""
    words = re.findall(r"[a-z]+|\d+", name.lower())
    return any(map(_A_TEMPLATE.fullmatch, words)) and all(map(_TEMPLATE_WORDS.fullmatch, words))


def is_to_be_adopted(path: str, text: str) -> bool:
    """It is neither a template by its content, nor marked as rejected, superseded or withdrawn."""
    text = without_comments(text).replace("\r\n", "\n")
    status, title = _STATUS.search(text), title_of(path, text)
    marks = [status[1] if status else "", *re.findall(r"[\[(]([^\[\]()]*)[\])]", title)]
    marks.append(PurePosixPath(path).parent.name)
    if any(map(_DROPPED.match, marks)) or _CHOICES.search(marks[0]):
        return False
    return not _BLANK_TITLE.fullmatch(title[:200])


def title_of(path: str, text: str) -> str:
    """The heading that the file starts with, or else its name."""
    tokens = Document(_FRONT_MATTER.sub("", text)).tokens
    headings = (tokens[n + 1].content for n, token in enumerate(tokens) if token.tag == "h1")
    return next(headings, "") or PurePosixPath(path).stem
