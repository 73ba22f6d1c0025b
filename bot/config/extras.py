"""The optional libraries, and how to add one to this installation."""

import shlex
import sys
from importlib.util import find_spec

_EXTRAS = {"mcp": ("mcp", "mcp"), "notify": ("apprise", "apprise"), "nats": ("nats", "nats-py")}
"""The module and the package of each."""


def missing_extra(extra: str, needed_by: str) -> str | None:
    """What to tell the user, if it is missing. It names the library, as Wakeline is not on PyPI."""
    module, package = _EXTRAS[extra]
    if find_spec(module):
        return None
    python = shlex.quote(sys.executable)
    pip = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    return f"{needed_by} needs the extra `{extra}`. Add it with `{pip} {package}`, and try again."
