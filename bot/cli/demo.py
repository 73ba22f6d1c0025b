"""`wakeline demo`."""

import asyncio

from rich.console import Console

from bot.demo.screen import WIDTH
from bot.demo.story import play


def demo() -> None:
    """Play a short story with the real App, against a local stand-in for GitHub.

    It needs no account, and reaches no other machine.
    """
    asyncio.run(play(Console(width=min(Console().width, WIDTH))))
