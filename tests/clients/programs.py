"""The real clients, each with a home of its own and a scripted model."""

import asyncio
import json
import os
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from bot.demo.clone import git_env
from tests.clients.model import Model
from tests.clients.steps import Mcp, Native, Shell, Write
from tests.clients.wires import Messages, Responses
from tests.processes import ROOT

MODULES = ROOT / ".cache/clients/node_modules"


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def events(self):
        return [json.loads(line) for line in self.out.splitlines() if line.startswith("{")]


class Client:
    """`env` is all that a process needs to find this client by its name, and to run it."""

    def __init__(self, home):
        program = next(MODULES.glob(self.program), None)
        if program is None:
            pytest.skip(f"{self.name} is not installed: run `make clients`")
        self.home, self.model = home, Model(self.wire, self.calls_for)
        (home / "bin").mkdir(parents=True)
        (home / "bin" / self.name).symlink_to(program.resolve())
        path = os.pathsep.join(
            [f"{home}/bin", str(Path(sys.executable).parent), os.environ["PATH"]]
        )
        self.env = git_env() | {"HOME": str(home), "PATH": path, "PYTHONPATH": str(ROOT)}

    def write(self, path, text):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text)

    async def install(self, *flags, cwd):
        words = ("open-work", "install", self.name, *flags)
        pipes = {"stdin": asyncio.subprocess.DEVNULL, "stdout": asyncio.subprocess.PIPE}
        process = await asyncio.create_subprocess_exec(*words, cwd=cwd, env=self.env, **pipes)
        said, _ = await process.communicate()
        assert process.returncode == 0
        return said.decode()

    async def run(self, *arguments, cwd, stdin="", env=None, within=90):
        """Cancelling it kills the client, and all that it started."""
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], asyncio.subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(
            self.name,
            *arguments,
            cwd=cwd,
            env=self.env | (env or {}),
            start_new_session=True,
            **pipes,
        )
        try:
            out, err = await asyncio.wait_for(process.communicate(stdin.encode()), within)
        finally:
            if process.returncode is None:
                kill_tree(process.pid)
            await process.wait()
        return Ran(process.returncode, out.decode(), err.decode())


class Claude(Client):
    name, program, wire = "claude", "@anthropic-ai/claude-code-*/claude", Messages

    def configure(self):
        self.env |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "CLAUDE_CODE_OAUTH_TOKEN": "dummy",  # with an API key it would retry at a usage limit
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    @staticmethod
    def calls_for(step, sent):
        match step:
            case Shell(command):
                return [Native("Bash", {"command": command})]
            case Write(path, text):
                file = {"file_path": _within(sent, r"Primary working directory: (.+)", path)}
                return [Native("Read", file), Native("Write", file | {"content": text})]
            case Mcp(server, tool, arguments):
                return [Native(f"mcp__{server}__{tool}", arguments)]


class Codex(Client):
    name, program, wire = "codex", ".bin/codex", Responses

    def configure(self, settings=""):
        """`settings` is more TOML, which may have both keys and tables."""
        self.env["SCRIPTED_KEY"] = "dummy"
        provider = f'name = "scripted", base_url = "{self.model.url}/v1", env_key = "SCRIPTED_KEY"'
        own = [
            'model_provider = "scripted"',
            f"model_providers.scripted = {{ {provider} }}",
            "check_for_update_on_startup = false",
            "analytics.enabled = false",
            "feedback.enabled = false",
            "allow_login_shell = false",  # Debian's /etc/profile would reset PATH
        ]
        self.write(".codex/config.toml", "\n".join([*own, settings, ""]))

    @staticmethod
    def calls_for(step, _):
        """Its model calls every tool from JavaScript."""
        match step:
            case Shell(command):
                tool, given = "exec_command", {"cmd": command, "yield_time_ms": 30_000}
            case Write(path, text):
                lines = "".join(f"+{line}\n" for line in text.splitlines())
                tool = "apply_patch"
                given = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch"
            case Mcp(server, name, given):
                tool = re.sub(r"\W", "_", f"mcp__{server}__{name}")
        call = f"const result = await tools.{tool}({json.dumps(given)});"
        shown = "text(result.output ?? result.content?.map(it => it.text).join('\\n') ?? result);"
        return [Native("exec", f'// @exec: {{"yield_time_ms": 90000}}\n{call}\n{shown}')]


class Droid(Client):
    name, program, wire = "droid", "@factory/cli-*/bin/droid", Messages

    def configure(self, **settings):
        self.env["FACTORY_DROID_AUTO_UPDATE_ENABLED"] = "false"
        model = {"model": "scripted", "id": "custom:scripted", "provider": "anthropic"}
        own = {
            "customModels": [model | {"baseUrl": self.model.url, "apiKey": "dummy"}],
            "sessionDefaultSettings": {"model": "custom:scripted"},
            "cloudSessionSync": False,
        }
        self.write(".factory/settings.json", json.dumps(own | settings))

    @staticmethod
    def calls_for(step, sent):
        match step:
            case Shell(command):
                risk = {"riskLevel": "medium", "riskLevelReason": "Scripted"}
                return [Native("Execute", {"summary": "Run it", "command": command, **risk})]
            case Write(path, text):
                file = _within(sent, r"% pwd\n(.+)", path)
                return [Native("Create", {"file_path": file, "content": text})]
            case Mcp(server, tool, arguments):
                name = f"{server}___{tool}"
                return [Native("ToolSearch", {"query": f"select:{name}"}), Native(name, arguments)]


def kill_tree(pid):
    """Clients run commands in process groups of their own."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _within(sent, pattern, path):
    """A model learns its directory from what it is sent."""
    return str(Path(re.findall(pattern, sent.text)[-1], path))
