"""Showing the App's answer to a command."""

import json
from collections.abc import Mapping

import typer

from bot.client.answers import answer_fields
from bot.client.poster import Answer
from handlers.views.plain_text import readable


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
