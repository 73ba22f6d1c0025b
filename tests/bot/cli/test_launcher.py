import os
import subprocess
import sys
import tomllib

import pytest

from tests.world import ROOT
from wakeline_launcher import PACKAGES

SCRIPTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("wakeline policy schema", '"app_id"'),
        ("open-work --help", "not-mine"),
        ("open-work hook session-start", "GITHUB_API_URL is not valid"),
    ],
)
def test_a_project_s_own_packages_do_not_replace_ours(tmp_path, command, expected):
    for name in (*PACKAGES, "typer", "json"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit('theirs')")
    program, *args = command.split()
    module, function = SCRIPTS[program].split(":")
    path = os.pathsep.join([".", str(ROOT)])
    ran = subprocess.run(
        [sys.executable, "-P", "-c", f"import {module}; {module}.{function}()", *args],
        cwd=tmp_path,
        env={"HOME": str(tmp_path), "PYTHONPATH": path, "GITHUB_API_URL": "nowhere"},
        input="{}",
        capture_output=True,
        text=True,
    )
    assert (ran.returncode, expected in ran.stdout) == (0, True), ran.stderr
