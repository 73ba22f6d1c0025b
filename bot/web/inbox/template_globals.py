"""What the inbox's templates can call."""

import re

from markdown_it import MarkdownIt
from markupsafe import Markup

from bot.web.signin.viewer import CANNOT_APPROVE
from contracts.core.refs import ItemRef, compare_url, short
from contracts.core.text import counted, one_line
from contracts.report.findings import Summary
from handlers.overview import words
from handlers.overview.entries import entry_of
from handlers.overview.overview import ended_at
from handlers.phone.acts import digest, stamp_of

_MARKDOWN = MarkdownIt("zero").enable(["backticks", "emphasis", "entity", "escape", "link"])


def sentence(markdown: str) -> Markup:
    """The App's own Markdown, in which others' words are escaped. No HTML or image passes."""
    return Markup(_MARKDOWN.renderInline(markdown))


def path_of(ref: ItemRef) -> str:
    return f"/items/{ref.repo}/{ref.number}"


def comparing(pull: Summary) -> str:
    return compare_url(pull.url)


def stamped(*items: Summary) -> str:
    return " ".join(f"{item.ref}@{stamp_of(item.record)}" for item in items)


def split_link(message: str, web_url: str) -> tuple[str, str]:
    """A refusal may end in the address of what has changed."""
    found = re.fullmatch(rf"(.*) What changed: ({re.escape(web_url)}/\S+)", message)
    return (found[1], found[2]) if found else (message, "")


GLOBALS = {
    "CANNOT_APPROVE": CANNOT_APPROVE,
    "words": words,
    **{it.__name__: it for it in (comparing, counted, digest, ended_at, entry_of, one_line)},
    **{it.__name__: it for it in (path_of, sentence, short, stamped)},
}
