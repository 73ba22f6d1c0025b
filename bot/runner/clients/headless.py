"""A client as the runner's agent: which session it resumes, and what its transcript means."""

import os
import shlex
import sys
from collections.abc import Sequence

from bot.config.extras import missing_extra
from bot.runner.agent import Assignment, Ending, find_program, how_it_ended
from bot.runner.clients.adapter import Adapter, Server, Transcript
from bot.runner.clients.claude import Claude
from bot.runner.clients.codex import Codex
from bot.runner.clients.droid import Droid
from bot.runner.clients.sessions import Session, Sessions
from bot.runner.process_tree import MARK
from contracts.core.base import InputError
from contracts.runs.lines import Report
from contracts.runs.model import Usage

ADAPTERS: dict[str, Adapter] = {it.program: it for it in (Claude(), Codex(), Droid())}

# With -P, nothing that the agent writes in its worktree is imported outside its sandbox.
_WAKELINE = ("-P", "-c", "import wakeline_launcher; wakeline_launcher.wakeline()")
_GIVEN = ("GH_TOKEN", "GITHUB_API_URL", "WAKELINE_APP_SLUG", MARK)
_INHERITED = ("WAKELINE_", "GH_", "GIT_", "XDG_", "SSH_", "SSL_", "GNUPG", "DBUS_", "PYTHONPATH")
"""What the server needs to reach GitHub, and its git to sign and push."""

_NO_SESSION = "It began no session, as with a wrong argument. Its log says why."
_UNREADABLE = "Its output is in a format that this version of Wakeline cannot read."


class Headless:
    """`own` are the user's arguments, and `runner` is their command line up to those."""

    def __init__(self, name: str, own: Sequence[str], runner: Sequence[str]) -> None:
        if (adapter := ADAPTERS.get(name.lower())) is None:
            raise InputError(f"--agent takes one of {', '.join(ADAPTERS)}, not {name!r}.")
        if adapter.takes_server and (missing := missing_extra("mcp", f"--agent {name}")):
            raise InputError(missing)
        self._adapter, self._own, self._runner = adapter, own, runner
        self._program = find_program(adapter.program)
        self.name, self.has_tools = adapter.program, adapter.takes_server

    def command(self, assignment: Assignment) -> Sequence[str]:
        last = self._sessions(assignment).last()
        session = last.id if last else None
        return [self._program, *self._adapter.arguments(self._own, _server(assignment), session)]

    def ending(self, assignment: Assignment, exit_code: int) -> Ending:
        transcript, sessions = self._read(assignment), self._sessions(assignment)
        last = sessions.last()
        sessions.keep(_to_resume(transcript, last, exit_code))
        usage = transcript.usage
        if usage and last and last.usage and self._adapter.counts_whole_session:
            usage = _since(last.usage, usage)
        is_forgotten = last is not None and transcript.session is None and exit_code > 0
        report = self._report(transcript, exit_code)._replace(usage=usage)
        return Ending(report, self._remedy(transcript), is_forgotten)

    def _read(self, assignment: Assignment) -> Transcript:
        """Clients update themselves, and a new format must not bring the runner down."""
        with assignment.log.open(encoding="utf-8", errors="replace") as log:
            try:
                return self._adapter.read(log, assignment.worktree)
            except (AttributeError, LookupError, TypeError, ValueError):
                return Transcript(advice=_UNREADABLE)

    def _report(self, transcript: Transcript, exit_code: int) -> Report:
        """It is posted, so it holds none of the user's arguments, which may have a secret."""
        title, adapter = self._adapter.title, self._adapter
        match transcript.trouble:
            case "limit":
                return Report("limit", f"{title} met its usage limit.", until=transcript.resets_at)
            case "login":
                return Report("setup", f"{title} is not signed in. Run `{adapter.login}`.")
            case "permissions":
                setting = shlex.join(adapter.allowing([]))
                why = f"{title} was denied a tool that it needs to edit, publish or hand off."
                return Report("setup", f"{why} Restart its runner with `-- {setting}`.")
        advice = transcript.advice or _NO_SESSION * (exit_code > 0 and not transcript.session)
        return Report("end", f"{how_it_ended(exit_code)} {advice}".strip())

    def _remedy(self, transcript: Transcript) -> str:
        title, allowing = self._adapter.title, self._adapter.allowing(self._own)
        if transcript.trouble == "login":
            return f"Sign in with `{self._adapter.login}`, and start this runner again."
        if transcript.trouble != "permissions":
            return ""
        if sorted(allowing) == sorted(self._own):
            return f"A rule in {title}'s own settings denies it. Lift that, and start this again."
        command = shlex.join([*self._runner, "--", *allowing])
        return f"To let {title} edit, publish and hand off, stop this runner and start: {command}"

    def _sessions(self, assignment: Assignment) -> Sessions:
        return Sessions(assignment.notes, f"{self.name} {assignment.actor}")


def _server(it: Assignment) -> Server:
    caller = {"as": it.actor, "item": it.item, "session": it.session, "worktree": it.worktree}
    args = [*_WAKELINE, "mcp", *(f"--{name}={value}" for name, value in caller.items())]
    names = (it for it in os.environ if it.startswith(_INHERITED) or it.lower().endswith("_proxy"))
    return Server(sys.executable, args, sorted({*_GIVEN, *names}))


def _to_resume(transcript: Transcript, last: Session | None, exit_code: int) -> Session | None:
    """Not one that broke, which might again, nor one that has learnt that its tools are denied."""
    if transcript.trouble == "permissions" or (exit_code > 0 and not transcript.trouble):
        return None
    if transcript.session is None:
        return last
    earlier = last.usage if last and last.id == transcript.session else None
    return Session(id=transcript.session, usage=transcript.usage or earlier)


def _since(earlier: Usage, total: Usage) -> Usage:
    """Droid counts from nothing again, under the same id, if it has lost the session."""
    counts = total.model_dump(exclude_none=True, exclude={"seconds"})
    added = {key: it - (getattr(earlier, key) or 0) for key, it in counts.items()}
    has_grown = min(added.values(), default=0) >= 0 and any(added.values())
    return total.evolve(**added) if has_grown else total
