"""Showing the App's answer to a command."""

import json
import re
from collections.abc import Mapping
from html import unescape

import typer

from bot.cli.exits import FOUND_OR_REFUSED, NO_ANSWER
from bot.cli.posting import Answer
from contracts.text import one_line

EXIT_CODES = {"accepted": 0, "refused": FOUND_OR_REFUSED, "unanswered": NO_ANSWER}

_UNANSWERED = (
    "Posted, but the App has not answered yet. It may be down or busy, and an account without "
    "authority gets silence. Run the same command again to keep waiting; it will not post twice."
)
_CODE_OR_ESCAPE = re.compile(r"(`+).+?\1|\\([!-/:-@\[-`{-~])|&\w+;")


def show(answer: Answer, *, as_json: bool, more: Mapping[str, object] | None = None) -> None:
    """`more` joins the JSON."""
    fields = answer_fields(answer)
    if as_json:
        typer.echo(json.dumps({**fields, **(more or {})}))
        return
    retried = " (posted by an earlier run)" * answer.retried
    typer.echo(f"{fields['item']}: {answer.outcome}{retried}. {fields['reason']}".rstrip())
    # A refusal's reply opens with the reason, and goes on to the right form.
    reply = answer.reply.partition("\n\n")[2] if answer.outcome == "refused" else answer.reply
    if reply:
        typer.echo(readable(reply))


def answer_fields(answer: Answer) -> dict[str, object]:
    card = answer.snapshot.stored.card
    record = card.record.model_dump(mode="json") if card else {}
    return {
        "item": str(answer.snapshot.subject.ref),
        "command": answer.sent.line.name,
        "outcome": answer.outcome,
        "reason": readable(answer.entry.reason) if answer.entry else _UNANSWERED,
        "reply": readable(answer.reply),
        "comment": answer.sent.url,
        "retried": answer.retried,
        "state": record.get("state"),
        "next": record.get("owner"),
        "wake": record.get("wake"),
    }


def readable(markdown: str) -> str:
    """The App's Markdown without its escapes."""
    text = _CODE_OR_ESCAPE.sub(lambda m: m[0] if m[1] else m[2] or unescape(m[0]), markdown)
    return printable(text)


def printable(text: str) -> str:
    """With nothing that a terminal would obey."""
    return "\n".join(map(_indented_line, text.splitlines()))


def _indented_line(line: str) -> str:
    return " " * (len(line) - len(line.lstrip())) + one_line(line, len(line))
