"""Running a parser in a process of its own, which the kernel stops if it takes too much."""

import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor

from contracts.core.base import InputError

MEGABYTES, SECONDS = 400, 10

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["pytest", "tests.limits.test_input"])


def capped(work, *args, seconds=SECONDS):
    """What `work` returns, or its refusal. A busy machine does not change CPU time."""
    with ProcessPoolExecutor(1, _FORKS, _cap, (seconds,)) as process:
        return process.submit(_outcome, work, *args).result()


def _cap(seconds):
    resource.setrlimit(resource.RLIMIT_AS, (MEGABYTES * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))


def _outcome(work, *args):
    try:
        return work(*args)
    except InputError as error:
        return f"Refused: {error}"
