"""A decision as a file records it."""

import re
from pathlib import PurePosixPath

from contracts.core.markdown import Document

_ATTACHMENTS = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".drawio", ".puml", ".mmd"}
_HOUSEKEEPING = re.compile(r"\..*|readme|_?index|(?:(?:adr|0+)[-_])?template", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A\ufeff?---\s*\n.*?\n---\s*\n", re.DOTALL)


def is_decision(path: str) -> bool:
    file = PurePosixPath(path)
    return file.suffix.lower() not in _ATTACHMENTS and not _HOUSEKEEPING.fullmatch(file.stem)


def title_of(path: str, text: str) -> str:
    """The heading that the file starts with, or else its name."""
    tokens = Document(_FRONT_MATTER.sub("", text)).tokens
    headings = (tokens[n + 1].content for n, token in enumerate(tokens) if token.tag == "h1")
    return next(headings, "") or PurePosixPath(path).stem
