"""A real clone of a sandbox repository, which no setting of the user's can reach."""

import asyncio
import base64
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Self


class GitFailed(Exception):
    """Its text is what git printed."""


def git_env() -> dict[str, str]:
    """For any process that runs git in a clone: no system or global settings, and no prompt."""
    own = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
    return own | {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_GLOBAL": os.devnull}


class Clone:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    async def of(cls, url: str, path: Path, token: str | None, *options: str) -> Self:
        """The token and an identity go in the clone's settings, which its worktrees share."""
        settings = {"user.name": token or "Nobody", "user.email": "someone@example.com"}
        if token:
            basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
            settings["http.extraHeader"] = f"Authorization: Basic {basic}"
        path.mkdir(parents=True, exist_ok=True)
        clone, config = cls(path), (f"--config={key}={value}" for key, value in settings.items())
        await clone.git("clone", "--template=", *config, *options, url, ".")
        return clone

    async def git(self, *args: str) -> str:
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            "git", *args, cwd=self.path, env=git_env(), stdout=pipe, stderr=pipe
        )
        out, err = await process.communicate()
        if process.returncode:
            raise GitFailed((err + out).decode(errors="replace"))
        return out.decode(errors="replace").strip()

    async def commit(self, files: Mapping[str, str | None], message: str = "Update files") -> str:
        """`None` deletes a file. Returns the commit's SHA."""
        for name, text in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                file.unlink()
            else:
                file.write_text(text)
        await self.git("add", "--all")
        await self.git("commit", "--allow-empty", "--message", message)
        return await self.git("rev-parse", "HEAD")
