"""Showing the App's answer to a command."""

import json
from collections.abc import Mapping

import typer

from bot.cli.exits import FOUND_OR_REFUSED, NO_ANSWER
from bot.cli.posting.poster import Answer
from bot.cli.terminal import readable

EXIT_CODES = {"accepted": 0, "refused": FOUND_OR_REFUSED, "unanswered": NO_ANSWER}

_UNANSWERED = (
    "Posted, but the App has not answered yet. It may be down or busy, and an account without "
    "authority gets silence. Run the same command again to keep waiting; it will not post twice."
)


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
