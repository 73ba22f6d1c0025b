"""Signals that are not acknowledged yet, one file each, so that several senders can share it."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, ConfigDict, Field, ValidationError

from bot.client.state_folder import state_folder
from bot.config.environment import EnvSettings
from bot.config.files import replace_file
from contracts.core.base import Model
from contracts.signals.model import Incoming


class OutboxSettings(EnvSettings):
    outbox: Path | None = Field(
        default=None,
        description="The directory where `wakeline signal` keeps what is not delivered yet. "
        "If unset, wakeline/outbox in XDG_STATE_HOME or ~/.local/state.",
    )

    @property
    def directory(self) -> Path:
        return (self.outbox or state_folder() / "outbox").expanduser()


class KeptSignal(Incoming):
    """What a later release has added stays in the file. The App is sent the rest."""

    model_config = ConfigDict(extra="allow")

    def to_send(self) -> str:
        return self.model_dump_json(include=set(Incoming.model_fields), exclude_defaults=True)


class Letter(Model):
    """A `waiting` letter goes with the next signal. A `dead` one waits for a person."""

    version: Literal[1]
    signal: KeptSignal
    queued_at: AwareDatetime
    state: Literal["waiting", "dead"] = "waiting"
    error: str = ""

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.signal.repo, self.signal.source, self.signal.id


class Outbox:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self.unreadable: list[Path] = []
        """Files that are damaged or from a later release. They are left as they are."""
        self.trouble: str | None = None

    def add(self, signal: Incoming) -> Letter:
        """The same signal again keeps its place in the line."""
        kept = KeptSignal.model_validate(signal.model_dump())
        letter = Letter(version=1, signal=kept, queued_at=datetime.now(UTC))
        earlier = self._read(self.path_of(letter))
        return self.save(letter.evolve(queued_at=earlier.queued_at) if earlier else letter)

    def letters(self) -> list[Letter]:
        """Oldest first."""
        found = filter(None, map(self._read, self._directory.glob("*.json")))
        return sorted(found, key=lambda letter: letter.queued_at)

    def save(self, letter: Letter) -> Letter:
        """A full disk may be the very thing to report, so a failure only sets `trouble`."""
        try:
            self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_file(self.path_of(letter), letter.model_dump_json(exclude_none=True))
        except OSError as error:
            self._note(error)
        return letter

    def holds(self, letter: Letter) -> bool:
        return self._read(self.path_of(letter)) is not None

    def remove(self, letter: Letter) -> None:
        """One that stays is sent again, which the App takes as the same signal."""
        try:
            self.path_of(letter).unlink(missing_ok=True)
        except OSError as error:
            self._note(error)

    def path_of(self, letter: Letter) -> Path:
        name = json.dumps([*letter.identity, letter.signal.status]).encode()
        return self._directory / f"{hashlib.sha256(name).hexdigest()[:24]}.json"

    def _note(self, error: OSError) -> None:
        self.trouble = (
            f"Cannot write to the outbox {self._directory} ({error.strerror}). "
            "Fix that, or set WAKELINE_OUTBOX to another directory that lasts."
        )

    def _read(self, path: Path) -> Letter | None:
        try:
            return Letter.model_validate_json(path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValidationError):
            self.unreadable.append(path)
            return None
