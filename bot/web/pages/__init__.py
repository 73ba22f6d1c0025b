"""What all pages share: the base template, the stylesheets and the scripts."""

from pathlib import Path

from aiohttp import web
from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined

_HERE = Path(__file__).parent
_OWN = {it.parent.name: FileSystemLoader(it) for it in _HERE.parent.glob("*/templates")}

STATIC = _HERE / "static"
TEMPLATES = Environment(
    loader=ChoiceLoader([_OWN["pages"], PrefixLoader(_OWN)]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
"""A folder of `bot/web` keeps its own in `templates`, and names them as `inbox/item.html`."""


def page(template: str, status: int = 200, **values: object) -> web.Response:
    html = TEMPLATES.get_template(template).render(values)
    return web.Response(text=html, status=status, content_type="text/html")
