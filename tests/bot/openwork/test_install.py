"""Merging the hooks into settings, in a scratch home."""

import json

import pytest

from bot.openwork.cli import run

THEIRS = {
    "model": "größer",
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "lint && open-work hook stop"}]}],
        "PreToolUse": [{"matcher": "Bash", "hooks": []}],
    },
}


def install(*args):
    with pytest.raises(SystemExit) as exit:
        run(["install", *args])
    return exit.value.code


def commands(path, event):
    groups = json.loads(path.read_bytes())["hooks"][event]
    return [hook["command"] for group in groups for hook in group["hooks"]]


@pytest.mark.parametrize(
    ("args", "name"),
    [
        (["claude"], ".claude/settings.json"),
        (["codex"], ".codex/hooks.json"),
        (["claude", "--project"], ".claude/settings.local.json"),
    ],
)
def test_it_merges_repeats_and_undoes(tmp_path, args, name):
    (path := tmp_path / name).parent.mkdir()
    path.write_text(json.dumps(THEIRS), "utf-8-sig")
    assert install(*args) == 0
    once = path.read_bytes()
    assert (install(*args), path.read_bytes()) == (0, once)
    install(*args, "--as", "codex", "--repo", "Acme/App")
    options = "--as codex --repo acme/app"
    assert commands(path, "SessionStart") == [f"open-work hook session-start {options}"]
    assert commands(path, "Stop")[1:] == [f"open-work hook stop {options}"]
    assert install(*args, "--undo") == 0
    assert json.loads(path.read_bytes()) == THEIRS


def test_a_link_a_mode_and_a_path_with_spaces_survive(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["/my tools/open-work"])
    (real := tmp_path / "dotfiles.json").touch()
    real.chmod(0o640)
    (link := tmp_path / ".codex/hooks.json").parent.mkdir()
    link.symlink_to(real)
    install("codex")
    assert commands(real, "Stop") == ["'/my tools/open-work' hook stop"]
    install("codex", "--undo")
    assert (link.is_symlink(), real.stat().st_mode & 0o777, real.read_text()) == (
        True,
        0o640,
        "{}\n",
    )


@pytest.mark.parametrize("text", ['{"a": 1,}', "[]", '{"hooks": {"Stop": "x"}}'])
def test_settings_that_cannot_be_read_are_left_alone(tmp_path, capsys, text):
    (path := tmp_path / ".claude/settings.json").parent.mkdir()
    path.write_text(text)
    assert (install("claude"), path.read_text()) == (2, text)
    assert "was left as it is" in capsys.readouterr().err


def test_undoing_nothing_creates_nothing(tmp_path):
    assert (install("claude", "--undo"), list(tmp_path.iterdir())) == (0, [])
