"""Stopping all that an agent started, even what left its process group or lost its parent.

Run as a script, this file is the guard: the agent's parent, which on Linux adopts its orphans.
Failing that they are known by a variable that they inherit. The script imports nothing of ours.
"""

import ctypes
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from threading import Thread

import psutil

MARK = "WAKELINE_PROCESS_TREE"
PATIENCE = 5.0
"""Seconds from SIGTERM to SIGKILL, and from that to giving up."""
PR_SET_CHILD_SUBREAPER = 36


def stop(mark: str, session: int | None = None, guard: int | None = None) -> bool:
    """Whether all have gone. `session` is the ID of an agent that ran until just now."""
    members = partial(_members, mark, session, _process(guard) if guard else None)
    found = members(set())
    _send(signal.SIGTERM, found)
    _wait_for(found)
    give_up_at = time.monotonic() + PATIENCE
    while found and (found := members(found)) and time.monotonic() < give_up_at:
        _send(signal.SIGKILL, found)
        _wait_for(found)
    return not found


def _members(
    mark: str, session: int | None, guard: psutil.Process | None, known: set[psutil.Process]
) -> set[psutil.Process]:
    """A daemon may clear its environment, or write its title over it."""
    everyone = map(_process, psutil.pids())
    found = known | {it for it in everyone if it and _belongs(it, mark, session)}
    for parent in [*found, *filter(None, [guard])]:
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
    """Not psutil's own wait, which would take the exit code that the guard waits for."""
    give_up_at = time.monotonic() + PATIENCE
    while any(map(_lives, processes)) and time.monotonic() < give_up_at:
        time.sleep(0.02)


def _guard(prompt: str, mark: str, cwd: str, *command: str) -> None:
    """It reports the agent's ID or a negated errno, then its exit code. Stdin is the runner."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    try:
        agent = subprocess.Popen(
            command,
            cwd=cwd,
            env=os.environ | {MARK: mark},
            stdin=int(prompt),
            stdout=sys.stderr,
            start_new_session=True,
        )
    except OSError as error:
        _report(-(error.errno or 0))
        return
    _report(agent.pid)
    (reaper := Thread(target=_reap, args=[agent.pid], daemon=True)).start()
    sys.stdin.read()
    stop(mark, agent.pid, os.getpid())
    reaper.join(PATIENCE)


def _reap(agent: int) -> None:
    with suppress(ChildProcessError):
        while True:
            pid, status = os.wait()
            if pid == agent:
                _report(os.waitstatus_to_exitcode(status))


def _report(number: int) -> None:
    with suppress(BrokenPipeError):
        os.write(1, b"%d\n" % number)


if __name__ == "__main__":
    _guard(*sys.argv[1:])
