"""The session that each actor last had in a worktree, which its next run there resumes."""

from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from contracts.core.base import Model
from contracts.runs.model import Usage


class Session(Model):
    id: str
    usage: Usage | None = None
    """As the client last gave it."""


_FILE = TypeAdapter(dict[str, Session])


class Sessions:
    """Whoever has the worktree has this file alone. To lose it costs only a fresh start."""

    def __init__(self, file: Path, key: str) -> None:
        self._file, self._key = file, key

    def last(self) -> Session | None:
        return self._all().get(self._key)

    def keep(self, session: Session | None) -> None:
        others = {key: it for key, it in self._all().items() if key != self._key}
        with suppress(OSError):
            self._file.write_bytes(
                _FILE.dump_json(others | ({self._key: session} if session else {}))
            )

    def _all(self) -> dict[str, Session]:
        with suppress(OSError, ValueError):
            return _FILE.validate_json(self._file.read_bytes())
        return {}
