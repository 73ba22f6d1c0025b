"""Prints the demo's output as an SVG that loads nothing: `python -m bot.demo.picture`."""

import asyncio
import io
import re

from rich.console import Console
from rich.terminal_theme import TerminalTheme

from bot.demo.screen import WIDTH
from bot.demo.story import play

_COLOURS = ["484f58", "ff7b72", "3fb950", "d29922", "58a6ff", "bc8cff", "39c5cf", "b1bac4"]
_FONTS = "ui-monospace, SFMono-Regular, Menlo, Consolas, DejaVu Sans Mono, monospace"


def recorder() -> Console:
    return Console(width=WIDTH, record=True, file=io.StringIO(), force_terminal=True)


def picture(console: Console) -> str:
    theme = TerminalTheme(_rgb("0d1117"), _rgb("e6edf3"), [_rgb(each) for each in _COLOURS])
    svg = console.export_svg(title="wakeline demo", theme=theme, unique_id="demo")
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    return re.sub(r"font-family: Fira Code[^;]*", f"font-family: {_FONTS}", svg)


def _rgb(colour: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(colour)
    return red, green, blue


if __name__ == "__main__":
    asyncio.run(play(recording := recorder()))
    print(picture(recording), end="")
