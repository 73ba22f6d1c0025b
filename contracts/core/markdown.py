"""A body as Markdown blocks, each with the lines that it was typed on."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from markdown_it import MarkdownIt, rules_block
from markdown_it.token import Token

from contracts.core.markup import rewrite

MAX_BODY = 262_144
"""GitHub stores no longer comment."""
MAX_LINES = 20_000
MAX_STEPS = 150_000
"""Looks at a line. Nesting multiplies them, so length alone does not bound the work."""
MAX_DEPTH = 18
"""A quote is one level, and a list two."""


def _too_deep(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    """Deeper structure is read as text. At its own limit, 20, the parser drops all that follows."""
    return state.level >= MAX_DEPTH and rules_block.paragraph(state, start, end, silent)


_PARSER = MarkdownIt("commonmark")
_PARSER.block.ruler.before("blockquote", "too_deep", _too_deep)
_ASIDE = re.compile(r"<(/?)(?:blockquote|details|pre|code)(?=[\s>])", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_PICTURE = re.compile(r"\s*<(?:img|br)\b", re.IGNORECASE)


class _TooComplex(Exception):
    pass


class _MeteredIndents(list[int]):
    """Every block rule reads a line's indent before the line, so this counts all their work."""

    steps = 0

    def __getitem__(self, line: Any) -> Any:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise _TooComplex
        return list.__getitem__(self, line)


def _parse(lines: list[str]) -> list[Token] | None:
    state = rules_block.StateBlock("\n".join(lines).replace("\0", "\ufffd"), _PARSER, {}, [])
    state.sCount = _MeteredIndents(state.sCount)
    try:
        _PARSER.block.tokenize(state, state.line, state.lineMax)
    except _TooComplex:
        return None
    return state.tokens


class Block(NamedTuple):
    kind: str  # paragraph, heading, fence, bullet_list, ...; `aside` inside unclosed HTML
    start: int
    end: int


class Document:
    """One that is `too_complex` has no blocks: a part of it could mean something else."""

    def __init__(self, body: str) -> None:
        self.lines = re.split(r"\r\n?|\n", body[:MAX_BODY].removeprefix("\ufeff"))
        fits = len(body) <= MAX_BODY and len(self.lines) <= MAX_LINES
        tokens = _parse(self.lines) if fits else None
        self.tokens, self.too_complex = tokens or [], tokens is None

    def source(self, block: Block) -> str:
        return "\n".join(self.lines[block.start : block.end])

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """The top-level blocks, in order."""
        return tuple(self._with_asides())

    def _with_asides(self) -> Iterator[Block]:
        depth, in_comment = 0, False
        for block in self._parsed_blocks():
            source = self.source(block)
            yield block._replace(kind="aside") if depth or in_comment else block
            if block.kind == "html_block" or in_comment:
                source = "<!--" * in_comment + source
                in_comment = source.rfind("<!--") > source.rfind("-->")
            if block.kind in ("html_block", "paragraph"):
                for closing in _asides(source):
                    depth = max(0, depth + (-1 if closing else 1))

    def _parsed_blocks(self) -> Iterator[Block]:
        for token in self.tokens:
            if token.level == 0 and token.map:
                kind = token.type.removesuffix("_open")
                # What is typed right under a pasted screenshot is shown as ordinary text.
                shown = kind == "html_block" and _is_captioned_picture(token.content)
                yield Block("paragraph" if shown else kind, *token.map)


@lru_cache(maxsize=1)
def document_of(body: str) -> Document:
    """A body is read for commands, an answer or a brief, and parsed once."""
    return Document(body)


def as_shown(paragraph: str) -> str:
    """Without comments, and with each code span on one line, so neither can start a line."""
    return rewrite(paragraph, code=lambda span: span.replace("\n", " "), comment=lambda _: "")


def without_comments(html: str) -> str:
    return _COMMENT.sub("", html)


def _asides(source: str) -> list[str]:
    """For each tag that opens or closes an aside, `""` or `"/"`."""
    return _ASIDE.findall(rewrite(source, code=lambda _: "", comment=lambda _: ""))


def _is_captioned_picture(html: str) -> bool:
    rest = html.partition("\n")[2]
    return bool(_PICTURE.match(html)) and not re.search(r"[<>]|```|~~~", rest)
