"""Other releases as real processes: the first one, and today's with every sentence reworded."""

import ast
import shutil
import subprocess

import pytest

from tests.world import ROOT

FIRST_RELEASE = "2b5f562"
SOURCE = ("bot", "contracts", "handlers", "app.yml")


def first_release(folder):
    archive = subprocess.run(
        ["git", "archive", FIRST_RELEASE, *SOURCE], cwd=ROOT, capture_output=True, check=False
    )
    if archive.returncode:
        pytest.skip(f"This checkout lacks commit {FIRST_RELEASE}. Fetch the whole history.")
    folder.mkdir()
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


def reworded_release(folder):
    for package in SOURCE[:-1]:
        unneeded = shutil.ignore_patterns("__pycache__", "sandbox")
        shutil.copytree(ROOT / package, folder / package, ignore=unneeded)
    shutil.copy(ROOT / SOURCE[-1], folder)
    for path in folder.rglob("*.py"):
        tree = ast.parse(path.read_text("utf-8"))
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and _is_sentence(node.value):
                node.value = f"{node.value[:-1]}, reworded."
        path.write_text(ast.unparse(tree), "utf-8")
    return folder


def _is_sentence(value):
    return isinstance(value, str) and " " in value and value.endswith(".") and value[-2].isalpha()


async def run(release, world, *args):
    home = release.parent
    return await world.run(*args, cwd=home, env={"PYTHONPATH": str(release)})


async def sweep(release, world):
    env = world.env | {"PYTHONPATH": str(release)}
    ran = await world.run("sweep", cwd=release.parent, env=env)
    assert ran.code == 0, ran.err
