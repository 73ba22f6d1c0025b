"""Stopping all that an agent started, even what left its process group or lost its parent.

They are known by a variable that they inherit. A process ID would not do: it is used again.
The guard runs this file as a script, so it imports nothing of ours.
"""

import os
import signal
import sys
import time
from contextlib import suppress

import psutil

MARK = "WAKELINE_PROCESS_TREE"
PATIENCE = 5.0
"""Seconds from SIGTERM to SIGKILL, and from that to giving up."""


def stop(mark: str, session: int | None = None) -> bool:
    """Whether all have gone. `session` is the ID of an agent that ran until just now."""
    found = _members(mark, session, set())
    _send(signal.SIGTERM, found)
    _wait_for(found)
    give_up_at = time.monotonic() + PATIENCE
    while found and (found := _members(mark, session, found)) and time.monotonic() < give_up_at:
        _send(signal.SIGKILL, found)
        _wait_for(found)
    return not found


def _members(mark: str, session: int | None, known: set[psutil.Process]) -> set[psutil.Process]:
    """A child that has cleared its environment is found through its parent, or its session."""
    everyone = map(_process, psutil.pids())
    found = known | {it for it in everyone if it and _belongs(it, mark, session)}
    for parent in list(found):
        with suppress(psutil.Error):
            found.update(parent.children(recursive=True))
    return set(filter(_lives, found))


def _process(pid: int) -> psutil.Process | None:
    with suppress(psutil.Error):
        return psutil.Process(pid)
    return None


def _belongs(process: psutil.Process, mark: str, session: int | None) -> bool:
    with suppress(psutil.Error, OSError):
        return os.getsid(process.pid) == session or process.environ().get(MARK) == mark
    return False


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _send(number: int, processes: set[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


def _wait_for(processes: set[psutil.Process]) -> None:
    """Not psutil's own wait, which would take the exit code that asyncio waits for."""
    give_up_at = time.monotonic() + PATIENCE
    while any(map(_lives, processes)) and time.monotonic() < give_up_at:
        time.sleep(0.02)


if __name__ == "__main__":
    stop(sys.argv[1], int(sys.argv[2]) if sys.argv[2] else None)
