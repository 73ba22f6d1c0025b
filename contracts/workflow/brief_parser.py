"""An issue's body as a brief, whether a form wrote it or a person did."""

import re
from collections.abc import Iterator

from contracts.core.markdown import Block, Document, as_shown, document_of, without_comments
from contracts.workflow.brief import Brief, Weight
from contracts.workflow.templates import is_title, says_something

_TITLE = (
    r"(?:(?P<goal>goals?)|(?P<acceptance>acceptance(?: criteria)?)|(?P<research>research)"
    r"|(?P<consumers>consumers?)|(?P<revisit>revisit)|(?P<weight>weight)"
    r"|(?P<workstreams>work ?streams?))"
)
_CANDIDATE = re.compile(
    rf"^(?:[^a-z0-9\n]{{0,20}}{_TITLE}| {{0,3}}(?:#|\*\*|__|===|---))", re.IGNORECASE | re.MULTILINE
)
_HEADING = re.compile(rf"[\W_]{{0,20}}{_TITLE}[\s*_:#]*", re.IGNORECASE)
_BOLD = re.compile(
    rf" {{0,3}}(?:\*\*|__){_TITLE}(?::(?:\*\*|__)|(?:\*\*|__)(?::|\s*$))", re.IGNORECASE
)
_UNDERLINED = re.compile(r".+\n {0,3}(?:=+|-+) *")
_NO_RESPONSE = re.compile(r"_No response_\s*(?:\n#|\Z)")
_NOTHING = re.compile(r"(?:none|n/a|-)\.?", re.IGNORECASE)
_WEIGHTS: dict[str, Weight] = {"light": "light", "heavy": "heavy"}


def read_brief(body: str) -> Brief:
    if not _CANDIDATE.search(body.replace("\r", "\n")):
        return Brief()
    document = document_of(body)
    answers = _answers(document)
    listed = Document(answers.pop("workstreams", ""))
    if document.too_complex or listed.too_complex:
        return Brief(too_complex=True)
    described = not {"goal", "acceptance"} <= answers.keys() and _is_filled_in(document)
    weight = answers.pop("weight", "").partition("\n")[0].strip()
    known = _weight(weight)
    workstreams = tuple(filter(None, _workstreams(listed)))
    return Brief(
        **answers,
        weight=known,
        bad_weight="" if known else weight,
        workstreams=workstreams,
        described=described,
    )


def _is_filled_in(document: Document) -> bool:
    """Whether it has a title that our form lacks, and says anything under its titles."""
    own_title = said = under_a_title = False
    for field, typed, after_title in _pieces(document):
        lines = (after_title if field else without_comments(typed)).split("\n")
        is_code = typed.lstrip().startswith(("```", "~~~"))
        if not field and not is_code and (is_title(lines[0]) or _UNDERLINED.fullmatch(typed)):
            own_title = under_a_title = True
            lines = lines[:1] if is_title(lines[0]) else []
        under_a_title = under_a_title or bool(field)
        said = said or (under_a_title and field != "weight" and any(map(says_something, lines)))
    return own_title and said


def _answers(document: Document) -> dict[str, str]:
    """The text under each known heading. Only the first of its name starts an answer."""
    sections: dict[str, list[str]] = {}
    current: list[str] = []
    for field, typed, after_title in _pieces(document):
        if field and field not in sections:
            current = sections[field] = [after_title]
        else:
            current.append(typed)
    return {field: _answer("\n".join(lines)) for field, lines in sections.items()}


def _answer(text: str) -> str:
    text = text.strip()
    return "" if _NO_RESPONSE.match(text) or _NOTHING.fullmatch(text) else text


def _pieces(document: Document) -> Iterator[tuple[str | None, str, str]]:
    """The body in order, as: the field that a piece is the title of, its text, what follows."""
    done = 0
    for block in document.blocks:
        yield from ((None, line, "") for line in document.lines[done : block.start])
        yield from _block_pieces(block, document.source(block))
        done = block.end


def _block_pieces(block: Block, source: str) -> Iterator[tuple[str | None, str, str]]:
    if block.kind == "heading":
        yield from _heading_pieces(as_shown(source).split("\n"))
    elif block.kind == "paragraph":
        yield from map(_line_piece, as_shown(source).split("\n"))
    elif block.kind in ("bullet_list", "ordered_list"):
        # A bold title right under a list is part of its last item to Markdown, but not to people.
        for line in source.split("\n"):
            yield _line_piece(line) if line.startswith(("**", "__")) else (None, line, "")
    else:
        yield None, without_comments(source) if block.kind == "html_block" else source, ""


def _heading_pieces(lines: list[str]) -> Iterator[tuple[str | None, str, str]]:
    """An underlined heading takes in the whole paragraph above it; its title is the last line."""
    yield from map(_line_piece, lines[:-2])
    title = _HEADING.fullmatch(lines[-2:][0])
    yield title.lastgroup if title else None, "\n".join(lines[-2:]), ""


def _line_piece(line: str) -> tuple[str | None, str, str]:
    title = _BOLD.match(line)
    return (title.lastgroup, line, line[title.end() :]) if title else (None, line, "")


def _weight(line: str) -> Weight | None:
    """One of the two words, alone or before a remark, as in `Heavy (a migration)`."""
    words = re.findall(r"[a-z]+", re.split(r"[(\u2013\u2014]|\b(?:[.:]| - )", line.lower())[0])
    return _WEIGHTS.get(" ".join(words))


def _workstreams(answer: Document) -> Iterator[str]:
    """List items, and loose lines up to the first heading. A line that ends in `:` introduces."""
    tokens = answer.tokens
    loose = True
    for index, token in enumerate(tokens):
        loose = loose and token.type != "heading_open"
        if token.type != "inline":
            continue
        text = as_shown(token.content)
        if index > 1 and tokens[index - 2].type == "list_item_open":
            yield re.sub(r"^\[[ xX]\](?: |$)", "", " ".join(text.split()))
        elif loose and token.level == 1:
            yield from (line for line in map(str.strip, text.split("\n")) if line[-1:] != ":")
