import subprocess
import sys
from pathlib import Path

import pytest

from bot.cli import main
from bot.config.environment import SettingsError
from bot.github import BadCredentials, Unavailable
from contracts.core.base import InputError


def test_help_lists_every_command_and_imports_none_of_them():
    command = [sys.executable, "-X", "importtime", "-m", "bot", "--help"]
    ran = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[3])
    assert all(f"  {name} " in ran.stdout for name in main.COMMANDS)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"aiohttp", "rich", "bot.config.settings", "contracts"}


@pytest.mark.parametrize("name", main.COMMANDS)
def test_every_command_explains_itself(wakeline, name):
    ran = wakeline(name, "--help")
    assert ran.code == 0
    assert f"Usage: wakeline {name}" in ran.out


def test_a_mistyped_command_gets_a_suggestion(wakeline):
    ran = wakeline("swep")
    assert ran.code == 2
    assert "'sweep'" in ran.err


@pytest.fixture
def failing_with(wakeline, monkeypatch):
    def run(error):
        def fail():
            raise error

        monkeypatch.setitem(globals(), "fail", fail)
        monkeypatch.setitem(main.COMMANDS, "fail", (f"{__name__}:fail", "Fails."))
        return wakeline("fail")

    return run


@pytest.mark.parametrize(
    ("kind", "code"), [(SettingsError, 2), (InputError, 2), (BadCredentials, 1), (Unavailable, 3)]
)
def test_a_failure_that_users_can_fix_is_one_line(failing_with, kind, code):
    ran = failing_with(kind("It broke.\nFix it."))
    assert (ran.code, ran.out, ran.err.count("\n")) == (code, "", 1)
    assert ran.err.startswith("wakeline: It broke. Fix it.")


def test_a_fault_of_our_own_is_not_hidden(failing_with):
    with pytest.raises(ZeroDivisionError):
        failing_with(ZeroDivisionError())
