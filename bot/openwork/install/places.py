"""Where each coding agent keeps hooks, MCP servers and skills."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from bot.openwork.install.files import Files, Place
from bot.openwork.state import common_git_dir


@dataclass(frozen=True)
class Places:
    hooks: Place
    servers: Place
    folder: Path

    @property
    def skill(self) -> Path:
        return self.folder / "skills/wakeline/SKILL.md"

    @property
    def own_files(self) -> list[str]:
        """Those in the agent's folder, as named from the one above it."""
        name, paths = self.folder.name, (self.hooks.path, self.servers.path, self.skill)
        within = (it.as_posix().rpartition(f"/{name}/") for it in paths)
        return [f"{name}/{rest}" for _, is_within, rest in within if is_within]


def claude(project: Path | None, _: Files) -> Places:
    """A project's are in files that are not committed, as befits a local path."""
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    state = Path(chosen or Path.home()) / ".claude.json"
    if project:
        hooks = Place(project / ".claude/settings.local.json", ("hooks",))
        servers = Place(state, ("projects", _main_worktree(project).as_posix(), "mcpServers"))
        return Places(hooks, servers, project / ".claude")
    folder = Path(chosen or Path.home() / ".claude")
    hooks = Place(folder / "settings.json", ("hooks",))
    return Places(hooks, Place(state, ("mcpServers",)), folder)


def codex(project: Path | None, _: Files) -> Places:
    """It reads a linked worktree's hooks from the main one."""
    folder = project / ".codex" if project else codex_home()
    shared = _main_worktree(project) / ".codex" if project else folder
    hooks = Place(shared / "hooks.json", ("hooks",))
    return Places(hooks, Place(folder / "config.toml", ("mcp_servers",)), folder)


def codex_home() -> Path:
    chosen = os.environ.get("CODEX_HOME")
    return Path(chosen).resolve() if chosen else Path.home() / ".codex"


def droid(project: Path | None, files: Files) -> Places:
    """A new hooks.json would switch off the hooks in its older places, so ours join those."""
    folder = (project or Path.home()) / ".factory"
    newest, older = Place(folder / "hooks.json"), Place(folder / "hooks/hooks.json")
    in_use = [it for it in (newest, older) if it.path.exists()]
    if re.search(r'"hooks"\s*:', files.read(folder / "settings.json")):
        in_use.append(Place(folder / "settings.json", ("hooks",)))
    return Places([*in_use, newest][0], Place(folder / "mcp.json", ("mcpServers",)), folder)


def _main_worktree(project: Path) -> Path:
    git_dir = common_git_dir(project.resolve())
    return git_dir.parent if git_dir.name == ".git" else project.resolve()


AGENTS = {"claude": claude, "codex": codex, "droid": droid}
