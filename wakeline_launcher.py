"""Starts the two programs, which agents run inside projects that have a `bot` of their own."""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

PACKAGES = ("bot", "contracts", "handlers")


class _OwnPackages:
    """Finds them beside this file, whatever else on the path has their names."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        here = os.path.dirname(__file__)  # noqa: PTH120 - pathlib is slow to import.
        return PathFinder.find_spec(name, [here]) if name in PACKAGES else None


def _shut_out_the_project() -> None:
    """PYTHONPATH goes last, or a project's `secrets.py` or `jwt/` would replace the library."""
    named = os.environ.get("PYTHONPATH")
    theirs = set(map(os.path.abspath, named.split(os.pathsep))) if named else set()
    sys.path.sort(key=theirs.__contains__)
    sys.meta_path.insert(0, _OwnPackages())


def wakeline() -> None:
    _shut_out_the_project()
    from bot.cli.main import main

    main()


def open_work() -> None:
    _shut_out_the_project()
    from bot.openwork.main import main

    main()
