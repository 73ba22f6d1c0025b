"""What all pages share: the base template, the stylesheet and the script."""

from functools import partial
from hashlib import sha256
from pathlib import Path

from aiohttp import web
from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined

_HERE = Path(__file__).parent
_STATIC = {
    name: ((_HERE / "static" / name).read_bytes(), kind)
    for name, kind in [
        ("style.css", "text/css"),
        ("inbox.css", "text/css"),
        ("live.js", "text/javascript"),
        ("icon.svg", "image/svg+xml"),
    ]
}
_OWN = {it.parent.name: FileSystemLoader(it) for it in _HERE.parent.glob("*/templates")}

TEMPLATES = Environment(
    loader=ChoiceLoader([_OWN["pages"], PrefixLoader(_OWN)]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
"""A folder of `bot/web` keeps its own in `templates`, and names them as `inbox/item.html`."""
TEMPLATES.globals["static"] = {
    name: f"/static/{name}?{sha256(body).hexdigest()[:8]}" for name, (body, _) in _STATIC.items()
}


def page(template: str, status: int = 200, **values: object) -> web.Response:
    html = TEMPLATES.get_template(template).render(values)
    return web.Response(text=html, status=status, content_type="text/html")


def static_routes() -> list[web.RouteDef]:
    """They hold nothing private, and their addresses change with their contents."""
    return [web.get(f"/static/{name}", partial(_static, *it)) for name, it in _STATIC.items()]


async def _static(body: bytes, kind: str, _: web.Request) -> web.Response:
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return web.Response(body=body, content_type=kind, charset="utf-8", headers=headers)
