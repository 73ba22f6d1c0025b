"""Work that is given up after a time, whatever it is busy with."""

import json
import os
import signal
import threading
from collections.abc import Callable
from typing import Any


class Failed(Exception):
    """Why there is no result."""


def within(seconds: float, work: Callable[[], Any]) -> Any:
    """The result of `work`, which must be JSON. The process must exit soon after a failure.

    It runs in a process of its own, since a thread that is deep in a regular expression or a
    parser lets no timer run. Windows cannot fork, and makes do with a thread.
    """
    reading, writing = os.pipe()
    if not hasattr(os, "fork"):
        threading.Thread(target=_report, args=(work, writing), daemon=True).start()
        return _result(reading, seconds)
    if (child := os.fork()) == 0:
        try:
            _report(work, writing)
        finally:
            os._exit(0)
    os.close(writing)
    try:
        return _result(reading, seconds)
    finally:
        os.kill(child, signal.SIGKILL)


def _report(work: Callable[[], Any], pipe: int) -> None:
    try:
        outcome = {"result": work()}
    except BaseException as error:
        outcome = {"error": str(error) or type(error).__name__}
    with os.fdopen(pipe, "w") as file:
        print(json.dumps(outcome), file=file)


def _result(pipe: int, seconds: float) -> Any:
    lines: list[str] = []
    reader = threading.Thread(target=lambda: lines.append(os.fdopen(pipe).readline()), daemon=True)
    reader.start()
    reader.join(seconds)
    if not lines:
        raise Failed(f"It gave up after {seconds:g} seconds.")
    if not lines[0].endswith("\n"):
        raise Failed("Its process was killed.")
    if "error" in (outcome := json.loads(lines[0])):
        raise Failed(outcome["error"])
    return outcome["result"]
