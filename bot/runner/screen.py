"""A line for each event. A terminal also has a last line that shows what is running."""

import asyncio
import json
import shutil
import sys
import time

import typer

from bot.runner.events import Event
from handlers.views.plain_text import printable

_COLOURS = {"done": "green", "waiting": "green", "failed": "red", "setup": "red"}
_CLEAR = "\r\x1b[K"


class Screen:
    def __init__(self, *, as_json: bool) -> None:
        self._as_json, self._is_live = as_json, sys.stdout.isatty() and not as_json
        self._running: dict[str, float] = {}
        self._idle = "Starting"

    def show(self, event: Event) -> None:
        if event.event == "started":
            self._running[str(event.item)] = time.monotonic()
        elif event.event in ("watching", "paused"):
            self._idle = "Paused" if event.event == "paused" else "Idle"
        elif event.event == "ended":
            self._running.pop(str(event.item), None)
        line = json.dumps(event.fields()) if self._as_json else _line(event)
        typer.echo(_CLEAR * self._is_live + line)

    async def keep_status(self) -> None:
        """Until it is cancelled."""
        try:
            while self._is_live:
                status = self._status()[: shutil.get_terminal_size().columns - 1]
                typer.echo(_CLEAR + typer.style(status, dim=True), nl=False)
                await asyncio.sleep(0.5)
        finally:
            typer.echo(_CLEAR * self._is_live, nl=False)

    def _status(self) -> str:
        now = time.monotonic()
        runs = [f"{item} for {length(now - since)}" for item, since in self._running.items()]
        return f"Running {', '.join(runs)}" if runs else self._idle


def length(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h{minutes:02}m"
    return f"{minutes}m{seconds:02}s" if minutes else f"{seconds}s"


def _line(event: Event) -> str:
    word = event.outcome or event.event
    colour = _COLOURS.get(
        word, "yellow" if word in ("warning", "paused") or event.outcome else None
    )
    parts = [event.item, event.reason]
    if event.event == "started":
        parts = [event.item, event.title, f"({event.reason})"]
    elif event.seconds is not None:
        parts = [event.item, f"after {length(event.seconds)}.", event.reason]
    text = printable(" ".join(" ".join(filter(None, parts)).split()))
    shows_log = event.log and (event.event == "started" or colour == "red")
    log = typer.style(f"\n{'':19}{event.log}", dim=True) if shows_log else ""
    return f"{time.strftime('%H:%M:%S')} {typer.style(f'{word:9}', fg=colour)} {text}{log}"
