"""The App manifest, `app.yml`."""

from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML

_IN_WHEEL = Path(__file__).with_name("app.yml")
_FILE = _IN_WHEEL if _IN_WHEEL.exists() else Path(__file__).parents[2] / "app.yml"


class Permission(NamedTuple):
    name: str
    level: str
    reason: str


def load_manifest() -> dict[str, Any]:
    return dict(YAML(typ="safe").load(_FILE))


def permissions() -> list[Permission]:
    """Each with the comment that stands beside it."""
    asked = YAML().load(_FILE)["default_permissions"]
    comments = {name: tokens[2].value for name, tokens in asked.ca.items.items()}
    return [
        Permission(name, level, comments[name].splitlines()[0].removeprefix("# "))
        for name, level in asked.items()
    ]
