"""A bare repository on disk, which git serves. It only copies what the sandbox has in memory."""

import os
import re
import shutil
import subprocess
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from bot.sandbox import git, objects

Refs = dict[str, str]

CONFIG = """\
[core]
bare = true
fsync = none
[http]
receivepack = true
getanyfile = false
[receive]
hideRefs = refs/pull
fsckObjects = true
autogc = false
[uploadpack]
allowAnySHA1InWant = true
allowFilter = true
"""
REFUSING_HOOK = '#!/bin/sh\n! cat "refused/$1" 2>/dev/null\n'


class Bare:
    """A repository and its forks share one, as they share their objects on GitHub."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stored: set[git.Commit] = set()
        self._write("config", CONFIG.encode())

    def store(self, commits: Iterable[git.Commit]) -> None:
        for commit in commits:
            if commit.raw and commit not in self._stored:
                objects.content_id(commit.files, self._keep)
                self._keep("commit", commit.raw)
                self._stored.add(commit)

    def show(self, refs: Refs, default_branch: str) -> None:
        """From now on it has these refs, and no others."""
        for folder in ("refs", "refused", "hooks"):
            shutil.rmtree(self._path / folder, ignore_errors=True)
            (self._path / folder).mkdir()
        self._write("HEAD", f"ref: refs/heads/{default_branch}\n".encode())
        lines = "".join(f"{sha} {ref}\n" for ref, sha in refs.items())
        self._write("packed-refs", os.fsencode(lines))

    def refuse(self, reasons: dict[str, str]) -> None:
        """Until the next `show`, a push to one of these refs fails with its reason."""
        self._write("hooks/update", REFUSING_HOOK.encode()).chmod(0o755)
        for ref, reason in reasons.items():
            self._write(f"refused/{ref}", os.fsencode(f"{reason}\n"))

    def refs(self) -> Refs:
        listed = self._git("for-each-ref", "--format=%(refname) %(objectname)").stdout
        return dict(os.fsdecode(line).split(" ") for line in listed.splitlines())

    def serve(self, variables: dict[str, str], body: bytes) -> bytes:
        """The CGI reply of `git http-backend`."""
        home = {"GIT_PROJECT_ROOT": str(self._path), "GIT_HTTP_EXPORT_ALL": "1"}
        return self._git("http-backend", stdin=body, variables=home | variables).stdout

    @contextmanager
    def reading(self) -> Iterator["Reader"]:
        command, pipe = ["git", "cat-file", "--batch"], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=self._env) as process:
            assert process.stdin and process.stdout
            yield Reader(process.stdin, process.stdout)

    @property
    def _env(self) -> dict[str, str]:
        """With no HOME, git reads nobody's settings."""
        fixed = {"GIT_DIR": str(self._path), "GIT_CONFIG_NOSYSTEM": "1"}
        return fixed | {"PATH": os.environ.get("PATH", os.defpath), "GIT_NO_REPLACE_OBJECTS": "1"}

    def _git(
        self, *args: str, stdin: bytes = b"", variables: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        env = self._env | (variables or {})
        return subprocess.run(
            ["git", *args], input=stdin, env=env, capture_output=True, check=False
        )

    def _keep(self, kind: str, content: bytes) -> str:
        sha = objects.object_id(kind, content)
        if not (self._path / (name := f"objects/{sha[:2]}/{sha[2:]}")).exists():
            self._write(name, zlib.compress(objects.framed(kind, content), 1))
        return sha

    def _write(self, name: str, content: bytes) -> Path:
        file = self._path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        return file


class Reader:
    """Reads what was pushed. Commits share the text of the files that they have in common."""

    def __init__(self, questions: IO[bytes], answers: IO[bytes]) -> None:
        self._questions, self._answers = questions, answers
        self._files: dict[tuple[str, str], str] = {}
        self._trees: dict[str, objects.Files] = {}

    def read(self, sha: str) -> bytes:
        self._questions.write(f"{sha}\n".encode())
        self._questions.flush()
        _, _, size = self._answers.readline().split()
        return self._answers.read(int(size) + 1)[:-1]

    def tree(self, sha: str) -> objects.Files:
        if sha not in self._trees:
            files = self._trees[sha] = {}
            for mode, name, oid in re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{20})", self.read(sha)):
                files |= self._entry(
                    mode.decode(), name.decode(errors="surrogateescape"), oid.hex()
                )
        return self._trees[sha]

    def _entry(self, mode: str, name: str, sha: str) -> objects.Files:
        if mode.lstrip("0") == objects.FOLDER:
            return {f"{name}/{path}": text for path, text in self.tree(sha).items()}
        if (mode, sha) not in self._files:
            data = sha.encode() if mode == objects.SUBMODULE else self.read(sha)
            self._files[mode, sha] = objects.file_of(mode, data)
        return {name: self._files[mode, sha]}
