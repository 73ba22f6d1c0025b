"""The App manifest, `app.yml`."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

_IN_WHEEL = Path(__file__).with_name("app.yml")
_IN_CHECKOUT = Path(__file__).parent.with_name("app.yml")


def load_manifest() -> dict[str, Any]:
    return dict(YAML(typ="safe").load(_IN_WHEEL if _IN_WHEEL.exists() else _IN_CHECKOUT))
