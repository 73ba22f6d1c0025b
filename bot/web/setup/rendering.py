"""The setup's pages. Each is whole in one reply, as the server stops right after the last."""

import secrets

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader("bot.web.setup"), autoescape=True, undefined=StrictUndefined
)


def page(name: str, status: int = 200, **values: object) -> web.Response:
    nonce = secrets.token_urlsafe(12)
    headers = {
        "Cache-Control": "no-store",
        "Referrer-Policy": "strict-origin",  # The address holds the token.
        "Content-Security-Policy": f"default-src 'nonce-{nonce}'; frame-ancestors 'none'",
    }
    html = _TEMPLATES.get_template(f"{name}.html").render(nonce=nonce, **values)
    return web.Response(status=status, text=html, content_type="text/html", headers=headers)
