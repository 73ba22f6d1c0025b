"""What keeps other sites from reading, framing or driving the inbox."""

from ipaddress import ip_address

from aiohttp import web
from yarl import URL

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    """To every reply, so that no route can forget them."""
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)


async def read_form(request: web.Request) -> dict[str, str]:
    if _is_cross_origin(request):
        raise web.HTTPForbidden(text="This form came from another site, so nothing was done.")
    try:
        return {name: str(value) for name, value in (await request.post()).items()}
    except (ValueError, LookupError):
        raise web.HTTPBadRequest(text="The form cannot be read.") from None


def _is_cross_origin(request: web.Request) -> bool:
    """Another port is another origin. What is no browser sends neither header."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.host


def is_this_machine(url: str) -> bool:
    host = (URL(url).host or "").rstrip(".")
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
