"""Running git: with no shell, no prompt, no hook, and an end."""

import asyncio
import os
import re
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE

from contracts.core.base import InputError

Setting = tuple[str, str]

SLOWEST = 900
"""Seconds. A fetch or a push that takes longer has hung."""
ALWAYS = (
    ("core.hooksPath", os.devnull),
    ("core.fsmonitor", "false"),
    # With only some of the clone's refs in view, these would delete the objects of the others.
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
)
PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
"""Inherited, these would point git at another repository."""


class GitError(InputError):
    """Git's own words, on one line."""


@dataclass(frozen=True)
class Git:
    cwd: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    settings: Sequence[Setting] = ()

    async def __call__(self, *args: str, stdin: str = "") -> str:
        """What it prints, less the last line break."""
        process = await self._start(args)
        try:
            async with asyncio.timeout(SLOWEST):
                out, err = await process.communicate(os.fsencode(stdin))
        except TimeoutError:
            raise GitError(f"git {args[0]} did not end within {SLOWEST} seconds.") from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)
        if process.returncode:
            said = " ".join(re.sub(r"(?m)^hint:.*", "", err.decode(errors="replace")).split())
            raise GitError(f"git {args[0]} failed: {without_passwords(said)}")
        return os.fsdecode(out).removesuffix("\n")

    async def _start(self, args: Sequence[str]) -> asyncio.subprocess.Process:
        try:
            return await asyncio.create_subprocess_exec(
                *("git", *args),
                cwd=self.cwd,
                env=self._environment(),
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                start_new_session=True,  # With no terminal, ssh cannot wait for a passphrase.
            )
        except OSError as error:
            raise GitError(f"git cannot be run in {self.cwd} ({error.strerror}).") from None

    def _environment(self) -> dict[str, str]:
        """Settings can hold tokens, which `ps` would show in an argument."""
        env = {name: value for name, value in os.environ.items() if name not in PLACES}
        given, settings = int(env.get("GIT_CONFIG_COUNT") or 0), (*self.settings, *ALWAYS)
        for number, (key, value) in enumerate(settings, given):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        env |= {"GIT_CONFIG_COUNT": str(given + len(settings)), "GIT_TERMINAL_PROMPT": "0"}
        return env | dict(self.variables)


def without_passwords(text: str) -> str:
    return re.sub(r"://[^/@\s]+@", "://", text)
