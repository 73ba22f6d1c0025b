"""The real `gh`, pointed at a sandbox."""

import asyncio
import json
import os
import shlex
import shutil
from dataclasses import dataclass

import pytest

REMOTE = "http://github.localhost/acme/app.git"


def gh_env(sandbox_url, token):
    """`gh` speaks plain HTTP only to `github.localhost`, so the sandbox acts as its proxy."""
    return {
        "GH_HOST": "github.localhost",
        "GH_REPO": "acme/app",
        "GH_TOKEN": token,
        "GH_NO_UPDATE_NOTIFIER": "1",
        "GH_NO_EXTENSION_UPDATE_NOTIFIER": "1",
        "GH_TELEMETRY": "false",
        "http_proxy": sandbox_url,
        "https_proxy": sandbox_url,
        "no_proxy": "127.0.0.1",
    }


@dataclass
class Output:
    status: int
    text: str
    errors: str


class Gh:
    def __init__(self, sandbox_url, folder):
        if shutil.which("gh") is None:
            pytest.skip("gh is not installed")
        self.url, self.folder = sandbox_url, folder

    async def start(self, line, by="dev"):
        env = gh_env(self.url, by) | {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        pipes = dict.fromkeys(["stdout", "stderr"], asyncio.subprocess.PIPE)
        return await asyncio.create_subprocess_exec(
            "gh",
            *shlex.split(line),
            cwd=self.folder,
            env=env,
            stdin=asyncio.subprocess.DEVNULL,
            **pipes,
        )

    async def run(self, line, by="dev"):
        process = await self.start(line, by)
        text, errors = await process.communicate()
        return Output(process.returncode, text.decode(), errors.decode())

    async def ok(self, line, by="dev"):
        output = await self.run(line, by)
        assert output.status == 0, output.errors
        return output.text

    async def json(self, line, by="dev"):
        return json.loads(await self.ok(line, by))
