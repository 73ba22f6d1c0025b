"""Installing into settings in a scratch home. tests/clients has the real coding agents."""

import json
import subprocess
import sys
import tomllib

import pytest

from bot.openwork.cli import run
from bot.openwork.install import codex

LINT = {"hooks": [{"type": "command", "command": "lint && open-work hook stop"}]}
THEIRS = {"model": "größer", "hooks": {"Stop": [LINT], "PreToolUse": [{"matcher": "Bash"}]}}
SERVERS = {"mcpServers": {"docs": {"command": "docs"}}, "theme": "dark"}
CONFIGS = {
    "none": "",
    "keys": '# Mine\nmodel = "big"  # the best\n',
    "tables": '[mcp_servers.docs]\ncommand = "docs"\n\n# Trials\n[features]\nfast = true\n\n'
    '# Work\n[projects."/a"]\ntrust_level = "trusted"\n',
    "dotted": 'features.fast = true\nmcp_servers.docs.command = "docs"\nmodel = "big"\n',
    "inline": 'features = {fast = true}\nmcp_servers = {docs = {command = "docs"}}\n',
    "scattered": '[mcp_servers.a]\nurl = "a"\n\n[tui]\nx = 1\n\n[mcp_servers.b]\nurl = "b"\n',
    "crlf": "# Mine\r\n[tui]\r\nx = 1\r\n# The end\r\n",
}


@pytest.fixture(autouse=True)
def no_codex(monkeypatch):
    monkeypatch.setattr(codex, "untrusted", lambda _: None)


def install(*args):
    with pytest.raises(SystemExit) as exit:
        run(["install", *args])
    return exit.value.code


def put(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, indent=4) + "\n"
    path.write_bytes(text.encode(encoding))
    return path


def everything(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def commands(path, event):
    settings = json.loads(path.read_bytes())
    groups = settings.get("hooks", settings)[event]
    return [hook["command"] for group in groups for hook in group["hooks"]]


@pytest.mark.parametrize(
    ("args", "name"),
    [
        (["claude"], ".claude/settings.json"),
        (["codex"], ".codex/hooks.json"),
        (["droid"], ".factory/settings.json"),
        (["claude", "--project"], ".claude/settings.local.json"),
    ],
)
def test_it_merges_repeats_and_undoes(tmp_path, args, name):
    path = put(tmp_path / name, THEIRS, "utf-8-sig")
    assert install(*args) == 0
    once = everything(tmp_path)
    assert (install(*args), everything(tmp_path)) == (0, once)
    install(*args, "--as", "codex", "--repo", "Acme/App")
    options = "--as codex --repo acme/app"
    assert commands(path, "SessionStart") == [f"open-work hook session-start {options}"]
    assert commands(path, "Stop")[1:] == [f"open-work hook stop {options}"]
    skill = (path.parent / "skills/wakeline/SKILL.md").read_text()
    assert "`--as codex`" in skill
    assert "Never run `gh pr checks --watch`" in skill
    assert install(*args, "--undo") == 0
    assert (list(everything(tmp_path)), json.loads(path.read_bytes())) == ([path], THEIRS)
    assert not (path.parent / "skills").exists()


@pytest.mark.parametrize(
    ("agent", "name"), [("claude", ".claude.json"), ("droid", ".factory/mcp.json")]
)
def test_the_server_joins_the_others(tmp_path, monkeypatch, agent, name):
    monkeypatch.setattr("sys.argv", ["/my tools/open-work"])
    path = put(tmp_path / name, SERVERS)
    before = everything(tmp_path)
    install(agent, "--as", "ada")
    ours = {"wakeline": {"command": "/my tools/wakeline", "args": ["mcp", "--as", "ada"]}}
    assert json.loads(path.read_text())["mcpServers"] == SERVERS["mcpServers"] | ours
    install(agent, "--undo")
    assert everything(tmp_path) == before


@pytest.mark.parametrize("agent", ["claude", "codex", "droid"])
def test_git_ignores_what_a_project_gets(tmp_path, monkeypatch, agent):
    subprocess.run(["git", "init", "--quiet", clone := tmp_path / "app"], check=True)
    monkeypatch.chdir(clone)
    before = everything(clone)
    assert install(agent, "--project") == install(agent, "--project") == 0
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b""
    install(agent, "--project", "--undo")
    assert everything(clone) == before


@pytest.mark.parametrize("shape", CONFIGS)
def test_codex_gets_the_server_and_no_daemon_and_keeps_its_comments(tmp_path, shape):
    path = put(tmp_path / ".codex/config.toml", text := CONFIGS[shape])
    assert install("codex") == 0
    config = tomllib.loads(path.read_text())
    assert {"GH_TOKEN", "WAKELINE_ACTOR"} < set(config["mcp_servers"]["wakeline"]["env_vars"])
    assert config["features"].get("daemon_auto_start", True) == (shape == "inline")
    assert install("codex", "--undo") == 0
    after = path.read_bytes().decode() if text else ""
    assert (after, path.exists()) == (text, bool(text))


def test_what_the_user_chose_in_codex_stands(tmp_path, capsys):
    path = put(tmp_path / ".codex/config.toml", "[features]\ndaemon_auto_start = true\n")
    install("codex")
    assert "--no-daemon" in capsys.readouterr().out
    later = "\n# Looks\n[tui]\nx = 1\n"
    put(path, f'{path.read_text()}default_tools_approval_mode = "approve"\n{later}')
    install("codex", "--as", "ada")
    assert '"approve"' in path.read_text()
    install("codex", "--undo")
    assert path.read_text() == f"[features]\ndaemon_auto_start = true\n{later}"


def test_codex_keeps_its_trust_in_a_hook_that_moves_up(tmp_path):
    install("codex", "--as", "ada")
    hooks, config = tmp_path / ".codex/hooks.json", tmp_path / ".codex/config.toml"
    settings = json.loads(hooks.read_text())
    settings["hooks"]["Stop"].append(LINT)
    put(hooks, settings)
    codex.record_trust([{"key": f"{hooks}:stop:{n}:0", "currentHash": f"h{n}"} for n in (0, 1)])
    install("codex", "--undo")
    trusted = {f"{hooks}:stop:0:0": {"trusted_hash": "h1"}}
    assert tomllib.loads(config.read_text()) == {"hooks": {"state": trusted}}


@pytest.mark.parametrize(
    ("flags", "answer", "trusted"),
    [([], None, False), (["--trust"], None, True), ([], True, True), ([], False, False)],
)
def test_codex_trusts_the_hooks_only_if_told_to(monkeypatch, capsys, flags, answer, trusted):
    listed = [{"key": "k", "currentHash": "h", "command": "open-work hook stop"}]
    monkeypatch.setattr(codex, "untrusted", lambda _: listed)
    monkeypatch.setattr("sys.stdin.isatty", lambda: answer is not None)
    monkeypatch.setattr("typer.confirm", lambda *_: answer)
    install("codex", *flags)
    assert ("trusted_hash" in codex.config().read_text()) == trusted
    assert ("Codex skips the hooks" in capsys.readouterr().out) != trusted


def test_without_the_extra_it_says_what_to_install(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("bot.config.extras.find_spec", lambda _: None)
    assert install("droid") == 0
    assert f"`uv pip install --python {sys.executable} mcp`" in capsys.readouterr().out
    assert sorted(path.name for path in everything(tmp_path)) == ["SKILL.md", "hooks.json"]


def test_a_link_a_mode_and_a_path_with_spaces_survive(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["/my tools/open-work"])
    (real := tmp_path / "dotfiles.json").touch()
    real.chmod(0o640)
    (link := tmp_path / ".codex/hooks.json").parent.mkdir()
    link.symlink_to(real)
    install("codex")
    assert commands(real, "Stop") == ["'/my tools/open-work' hook stop"]
    install("codex", "--undo")
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert real.read_text() == "{}\n"


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        ("claude", ".claude/settings.json", '{"a": 1,}'),
        ("claude", ".claude/settings.json", "[]"),
        ("claude", ".claude/settings.json", '{"hooks": {"Stop": "x"}}'),
        ("claude", ".claude/settings.json", '{"hooks": []}'),
        ("claude", ".claude.json", '{"mcpServers": {"wakeline": {"url": "other"}}}'),
        ("claude", ".claude/skills/wakeline/SKILL.md", "My own"),
        ("codex", ".codex/config.toml", "model = "),
        ("codex", ".codex/config.toml", "[a]\nb = 1\nb = 2"),
        ("codex", ".codex/config.toml", "mcp_servers = 1"),
        ("codex", ".codex/hooks.json", '{"hooks": {"Stop": 1}}'),
        ("droid", ".factory/settings.json", '// Mine\n{"hooks": {}}'),
    ],
)
def test_one_file_that_is_in_the_way_stops_every_write(tmp_path, capsys, agent, name, text):
    path = put(tmp_path / name, text)
    assert (install(agent), everything(tmp_path)) == (2, {path: text.encode()})
    assert f"{path} was left as it is" in capsys.readouterr().err


@pytest.mark.parametrize("agent", ["claude", "codex", "droid"])
def test_undoing_nothing_creates_nothing(tmp_path, agent):
    assert (install(agent, "--undo"), list(tmp_path.iterdir())) == (0, [])
