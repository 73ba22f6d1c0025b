"""Whether a hook's session is headless. Its last message is then its result, and must stand."""

import os
from pathlib import Path

_SHELLS = {"sh", "bash", "dash", "zsh", "fish"}


def is_headless() -> bool:
    """Claude Code says so in a variable. Codex and Droid show it only in their arguments."""
    if os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"):
        return True
    program, *words = _caller() or [""]
    name = Path(program).stem
    if name == "droid":
        return "exec" in words and "stream-jsonrpc" not in words
    return name == "codex" and not {"exec", "e", "review"}.isdisjoint(words)


def _caller() -> list[str]:
    """The nearest ancestor that is neither a shell nor the hook itself, which forks."""
    import psutil

    own = psutil.Process()
    lines = (parent.as_dict(["cmdline"])["cmdline"] or [""] for parent in own.parents())
    others = (it for it in lines if it != own.cmdline() and Path(it[0]).name not in _SHELLS)
    return next(others, [])
