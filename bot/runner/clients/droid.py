"""Factory's Droid, as `droid exec`. It takes no server by an argument, so it runs the commands."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from bot.runner.clients.adapter import Server, Transcript, Trouble, events_in, usage_in, without

_TROUBLES: dict[str, Trouble] = {
    "insufficient permission to proceed. Re-run with --auto": "permissions",
    "Authentication failed": "login",
    "usage limit": "limit",
}


class Droid:
    program, title, login = "droid", "Droid", "droid"
    takes_server, counts_whole_session = False, True

    def arguments(self, own: Sequence[str], server: Server, session: str | None) -> list[str]:
        return ["exec", "-o", "json", *(("-s", session) if session else ()), *own]

    def allowing(self, own: Sequence[str]) -> list[str]:
        """No lower level may push."""
        return [*without(own, "--auto"), "--auto", "high"]

    def read(self, lines: Iterable[str], worktree: Path) -> Transcript:
        results = [event for event in events_in(lines) if event.get("type") == "result"]
        last = results[-1] if results else {}
        error = str(last.get("result")) if last.get("is_error") else ""
        trouble = next((kind for words, kind in _TROUBLES.items() if words in error), None)
        return Transcript(last.get("session_id"), usage_in(results), trouble)
