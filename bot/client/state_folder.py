"""Where a client keeps files. The stop hook imports this, so it needs no other package."""

import os
from pathlib import Path


def state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "wakeline"


def lock_file(name: str) -> Path:
    state_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    return state_folder() / f"{name}.lock"
