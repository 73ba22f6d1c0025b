"""One writer for an App on one machine. The system frees the lock of a process that is killed."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from pathlib import Path

import structlog
from filelock import ReadWriteLock, Timeout
from yarl import URL

from bot.config.settings import Settings
from bot.engine.state.second_writer import SecondWriter

PATIENCE = 1.0
"""Seconds. Enough for an idle process that was just told to stop."""

log = structlog.get_logger()


@contextmanager
def machine_lock(settings: Settings, *, shared: bool = False) -> Iterator[None]:
    """Replicas share it, since leases keep them apart."""
    path = lock_path(settings)
    with ExitStack() as held:
        try:
            lock = ReadWriteLock(path, PATIENCE, is_singleton=False)
            held.callback(lock.close)
            held.enter_context(lock.read_lock() if shared else lock.write_lock())
        except Timeout:
            other = "Another `wakeline serve` or `wakeline sweep` on this machine runs this App"
            raise SecondWriter(other) from None
        except (OSError, sqlite3.Error) as error:
            # The App needs no writable disk, and a second writer still shows on GitHub.
            log.warning("running without a lock", path=str(path), reason=str(error))
        yield


def lock_path(settings: Settings) -> Path:
    """Not under HOME or TMPDIR, which differ between a shell, cron and a service.

    The key stands for the App, which has two IDs, and the same ID in every sandbox.
    """
    folder = "/tmp" if os.name == "posix" else tempfile.gettempdir()
    key = settings.app_credentials().private_key.public_key().public_numbers().n
    app = f"{URL(settings.api_url).origin()} {key:x}"
    return Path(folder, f"wakeline-{sha256(app.encode()).hexdigest()[:16]}.lock")
