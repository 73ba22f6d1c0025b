import os

import pytest

from bot.cli.main import main
from tests.world import Ran


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    """An empty directory to run in, and none of the developer's own settings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    for name in list(os.environ):
        ours = name.startswith(("GITHUB_", "GH_", "WAKELINE_")) or name == "PORT"
        if ours and not name.startswith("WAKELINE_TEST_"):
            monkeypatch.delenv(name)
    return tmp_path


@pytest.fixture
def wakeline(empty_home, capsys):
    """Runs the program in this process. In an async test, call it through `asyncio.to_thread`."""

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main(args)
        return Ran(stopped.value.code, *capsys.readouterr())

    return run
