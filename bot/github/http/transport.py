"""One exchange over HTTP, which never leaves the API's own origin."""

from urllib.parse import urljoin
from urllib.request import getproxies

import aiohttp
from gidgethub import sansio
from yarl import URL

from bot.github.http.authorization import authorized
from bot.github.http.clock import Clock
from bot.github.http.errors import GitHubError
from bot.github.http.messages import Reply, Request

API_VERSION = "2022-11-28"  # The one that every supported Enterprise Server speaks.
HEADERS = sansio.create_headers("wakeline", accept="application/vnd.github+json") | {
    "x-github-api-version": API_VERSION
}
TIMEOUT = aiohttp.ClientTimeout(total=30, connect=10)
REDIRECTS = {301, 302, 307, 308}
MAX_REDIRECTS = 5
NEVER_SENT = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
)


class NoAnswer(Exception):
    """One try failed in a way that another might not."""

    def __init__(
        self, reason: str, status: int | None = None, *, sent: bool = True, slow: bool = False
    ) -> None:
        super().__init__(reason)
        self.status = status
        self.sent = sent
        self.slow = slow


def open_session(timeout: aiohttp.ClientTimeout = TIMEOUT) -> aiohttp.ClientSession:
    # Trusting the environment costs each request two trips to a thread, so only a proxy asks it.
    proxied = bool(getproxies())
    return aiohttp.ClientSession(
        headers=HEADERS, timeout=timeout, trust_env=proxied, cookie_jar=aiohttp.DummyCookieJar()
    )


class Transport:
    def __init__(self, session: aiohttp.ClientSession, clock: Clock, api_url: str) -> None:
        self.clock = clock
        self._session = session
        self._api = URL(api_url)

    async def send(self, request: Request, authorization: str) -> Reply:
        """Follow redirects by hand: aiohttp would turn a POST into a GET that seems to succeed."""
        url = request.url
        for _ in range(MAX_REDIRECTS + 1):
            reply = await self._exchange(request, self._own(url), authorization)
            if reply.status not in REDIRECTS or "location" not in reply.headers:
                return reply
            url = urljoin(url, reply.headers["location"])
        raise GitHubError(f"{request} is redirected without end. Check GITHUB_API_URL")

    def _own(self, address: str) -> URL:
        url, api = URL(address, encoded=True), self._api
        if (url.scheme, url.host, url.port) != (api.scheme, api.host, api.port):
            raise GitHubError(
                f"GitHub pointed to {url.scheme}://{url.host_port_subcomponent}, which is not the "
                "API's address, so nothing was sent there. Check GITHUB_API_URL"
            )
        return url

    async def _exchange(self, request: Request, url: URL, authorization: str) -> Reply:
        try:
            return await self._fetch(request, url, authorization)
        except NEVER_SENT as error:
            # A proxy's address may hold a password, and aiohttp's error would repeat it.
            cause = error if isinstance(error, OSError) else "the proxy refused"
            raise NoAnswer(f"Cannot reach {url.host} ({cause})", sent=False) from None
        except TimeoutError:
            raise NoAnswer(f"GitHub did not answer {request} in time", slow=True) from None
        except (aiohttp.ClientError, OSError) as error:
            raise NoAnswer(f"GitHub did not answer {request} ({type(error).__name__})") from None

    async def _fetch(self, request: Request, url: URL, authorization: str) -> Reply:
        sent_at = self.clock.monotonic()
        async with self._session.request(
            request.method,
            url,
            json=request.data,
            headers={"if-none-match": request.etag} if request.etag else None,
            allow_redirects=False,
            middlewares=[authorized(authorization)],
        ) as response:
            if response.status < 500:  # An error page may be a proxy's, with a clock of its own.
                self.clock.observe(response.headers.get("date"), sent_at)
            return Reply.read(request, response.status, response.headers, await response.read())
