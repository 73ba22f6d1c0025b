"""`wakeline demo`."""

import shutil

from rich.console import Console

from bot.cli.running import run_until_stopped
from bot.demo.screen import WIDTH
from bot.demo.story import play
from contracts.core.base import InputError


def demo() -> None:
    """Play a short story with the real App, against a local stand-in for GitHub.

    It needs git and no account, and reaches no other machine.
    """
    if not shutil.which("git"):
        raise InputError("The demo needs git, which is not on the PATH.")
    run_until_stopped(play(Console(width=min(Console().width, WIDTH))))
