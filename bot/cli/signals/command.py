"""`wakeline signal`."""

import asyncio
import json
import sys
from typing import Annotated

import typer
from pydantic import ValidationError

from bot.cli.arguments import JsonOption, OptionalRepoArgument
from bot.cli.signals.outbox import Letter, Outbox, OutboxSettings
from bot.cli.signals.sender import Delivery, Sender
from bot.client.names import read_repo
from bot.config.env_files import load_settings
from bot.config.environment import SettingsError
from bot.config.logs import configure_logging
from bot.config.settings import Settings
from bot.config.signal_tokens import SignalSettings
from bot.config.validation import first_problem
from bot.terminal.exits import FOUND_OR_REFUSED, NO_ANSWER
from contracts.core.base import InputError
from contracts.core.text import one_line
from contracts.signals.model import LONGEST_BODY, Incoming

_ADVICE = {
    "waiting": "Kept; it goes with the next signal, or with `wakeline signal --resend`.",
    "dead": "Kept as a dead letter. Fix the cause, then run `wakeline signal --resend`.",
}


def signal(
    repo: OptionalRepoArgument = None,
    source: Annotated[str, typer.Option(help="The monitor's name.")] = "",
    id: Annotated[str, typer.Option(help="The same for every sending of this signal.")] = "",
    title: Annotated[str, typer.Option(help="The issue's title.")] = "",
    body: Annotated[str, typer.Option(help="Details, as plain text. `-` reads stdin.")] = "",
    group: Annotated[str, typer.Option(help="Signals of a group share its open issue.")] = "",
    url: Annotated[str, typer.Option(help="A link to more.")] = "",
    status: Annotated[str, typer.Option(metavar="firing|resolved")] = "firing",
    timeout: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long to keep trying.")
    ] = 30,
    list_: Annotated[bool, typer.Option("--list", help="Show what is not delivered.")] = False,
    resend: Annotated[bool, typer.Option("--resend", help="Send all of that again.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Send a signal to the App at WAKELINE_URL, with WAKELINE_SIGNAL_TOKEN.

    It stays in a local outbox until its issue exists. Exits with 0 if delivered, 1 if it is now a
    dead letter, 3 if it still waits, and 2 if it could be neither delivered nor kept.
    """
    settings = load_settings()
    configure_logging(settings, retries=False)
    outbox = Outbox(settings.section(OutboxSettings).directory)
    fields = {"source": source, "id": id, "title": title, "group": group, "url": url}
    if list_ or resend:
        if (list_ and resend) or body or any(fields.values()):
            raise InputError("Use one of --list, --resend and a new signal at a time.")
        letters = [it for it in outbox.letters() if not repo or it.signal.repo == read_repo(repo)]
        done = [Delivery(it) for it in letters]
        if resend:
            done = asyncio.run(_sender(settings, outbox, timeout).deliver(letters))
        _show(done, outbox, as_json)
        raise typer.Exit(_exit_code(done) if resend else 0)
    sender = _sender(settings, outbox, timeout)
    new = outbox.add(_read(fields | {"repo": read_repo(repo), "status": status}, body))
    earlier = [it for it in outbox.letters() if _goes_before(it, new)]
    done = asyncio.run(sender.deliver([*earlier, new]))
    _show(done, outbox, as_json, own=done[-1])
    if not (done[-1].delivered or outbox.holds(new)):
        raise SettingsError("The signal is neither delivered nor kept. Send it again.")
    raise typer.Exit(_exit_code(done[-1:]))


def _read(fields: dict[str, str], body: str) -> Incoming:
    text = sys.stdin.buffer.read().decode(errors="replace") if body == "-" else body
    try:
        # One character more than is shown, so that the issue marks the cut.
        return Incoming.model_validate(fields | {"body": text[: LONGEST_BODY + 1]})
    except ValidationError as error:
        option, reason = first_problem(error)
        raise InputError(f"--{option}: {reason}.") from None


def _goes_before(letter: Letter, new: Letter) -> bool:
    if letter.identity == new.identity:
        return new.signal.resolved and not letter.signal.resolved
    return letter.state == "waiting" and letter.signal.repo == new.signal.repo


def _sender(settings: Settings, outbox: Outbox, timeout: float) -> Sender:
    if not settings.url:
        raise SettingsError("WAKELINE_URL is not set. Set it to the App's address.")
    if not (tokens := settings.section(SignalSettings).tokens):
        raise SettingsError("WAKELINE_SIGNAL_TOKEN is not set. Set it to a token of the App's.")
    settings.require_trusted("url", "WAKELINE_SIGNAL_TOKEN")
    return Sender(outbox, settings.url, tokens, timeout)


def _exit_code(done: list[Delivery]) -> int:
    outcomes = {delivery.outcome for delivery in done}
    return FOUND_OR_REFUSED if "dead" in outcomes else NO_ANSWER if "waiting" in outcomes else 0


def _show(done: list[Delivery], outbox: Outbox, as_json: bool, own: Delivery | None = None) -> None:
    for path in sorted(set(outbox.unreadable)):
        typer.echo(f"{path} is damaged or from a later release, and was left alone.", err=True)
    if outbox.trouble:
        typer.echo(outbox.trouble, err=True)
    if as_json:
        rows = [_fields(delivery, outbox) for delivery in done]
        typer.echo(json.dumps(rows[-1] if own else {"signals": rows}))
        return
    for delivery in done:
        typer.echo(one_line(_line(delivery), 1000))
    if own and not own.delivered and outbox.holds(own.letter):
        typer.echo(_ADVICE[own.outcome])
    if not done:
        typer.echo("The outbox is empty.")


def _line(delivery: Delivery) -> str:
    sent = delivery.letter.signal
    said = delivery.item or "It had no issue." if delivery.delivered else delivery.letter.error
    return f"{sent.repo} {sent.source} {sent.id} ({sent.status}): {delivery.outcome}. {said}"


def _fields(delivery: Delivery, outbox: Outbox) -> dict[str, object]:
    letter, kept = delivery.letter, not delivery.delivered
    return letter.signal.model_dump(include={"repo", "source", "id", "status", "title"}) | {
        "outcome": delivery.outcome,
        "item": delivery.item,
        "queued_at": letter.queued_at.isoformat(),
        "error": letter.error if kept else None,
        "file": str(outbox.path_of(letter)) if kept and outbox.holds(letter) else None,
    }
