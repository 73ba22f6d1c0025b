"""GraphQL text, read by graphql-core. Import it only when needed: that is slow to load."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from graphql import FragmentDefinitionNode, Lexer, Source, Token, TokenKind, parse


class Definition(NamedTuple):
    """An operation, or else the fragment named. `spreads` are the fragments that it uses."""

    text: str
    spreads: tuple[str, ...]
    fragment: str | None = None


def definitions(text: str, file: str) -> Iterator[Definition]:
    for node in parse(Source(text, file)).definitions:
        assert node.loc is not None
        name = node.name.value if isinstance(node, FragmentDefinitionNode) else None
        tokens = list(_between(node.loc.start_token, node.loc.end_token))
        yield _definition(text, tokens)._replace(fragment=name)


def _between(token: Token, last: Token) -> Iterator[Token]:
    """The parser has linked the tokens, comments among them."""
    while token is not last and token.next:
        if token.kind is not TokenKind.COMMENT:
            yield token
        token = token.next
    yield last


def lexed(text: str) -> Definition:
    """One definition, less its comments. Tokens are enough, at a fraction of a tree's cost."""
    lexer = Lexer(Source(text))
    tokens = takewhile(lambda token: token.kind is not TokenKind.EOF, iter(lexer.advance, None))
    return _definition(text, list(tokens))


def _definition(text: str, tokens: Sequence[Token]) -> Definition:
    spreads = (
        name.value
        for dots, name in pairwise(tokens)
        if dots.kind is TokenKind.SPREAD and name.kind is TokenKind.NAME and name.value != "on"
    )
    return Definition(_without_comments(text, tokens), tuple(filter(None, spreads)))


def _without_comments(text: str, tokens: Sequence[Token]) -> str:
    """What lies between two tokens means nothing, so it becomes one space."""
    gaps = (" " * (token.end < after.start) for token, after in pairwise([*tokens, tokens[0]]))
    return "".join(text[it.start : it.end] + gap for it, gap in zip(tokens, gaps, strict=True))
