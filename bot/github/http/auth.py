"""The three ways to be someone on GitHub: a person, the App, or one of its installations."""

import asyncio
import time
from datetime import datetime, timedelta

from bot.config.settings import AppCredentials
from bot.github.http.connection import Connection
from bot.github.http.errors import BadCredentials, Forbidden, Invalid, NotFound
from bot.github.http.messages import Request
from bot.github.http.routes import expand

JWT_BACKDATING = 60  # Seconds, since clocks differ.
JWT_LIFE = 10 * 60  # The most that GitHub allows.
JWT_REUSE = 7 * 60
TOKEN_MARGIN = timedelta(minutes=5)


class PersonalToken:
    advice = "Set GH_TOKEN to a valid token, or run `gh auth login`."

    def __init__(self, token: str) -> None:
        self._token = token

    async def authorization(self) -> str:
        return f"Bearer {self._token}"

    def discard(self, authorization: str) -> bool:
        return False


class AppJwt:
    """Signed by this machine's clock, since it is needed before GitHub's is known."""

    advice = (
        "Check that GITHUB_APP_ID and the private key belong to the same App, "
        "and that this machine's clock is right."
    )

    def __init__(self, app: AppCredentials) -> None:
        self._app = app
        self._value: str | None = None
        self._signed_at = 0.0

    async def authorization(self) -> str:
        if self._value is None or not 0 <= time.time() - self._signed_at < JWT_REUSE:
            import jwt  # It is large, and a personal token needs none of it.

            issued_at = int(time.time()) - JWT_BACKDATING
            claims = {"iss": self._app.app_id, "iat": issued_at, "exp": issued_at + JWT_LIFE}
            signed = jwt.encode(claims, self._app.private_key, algorithm="RS256")
            self._value, self._signed_at = f"Bearer {signed}", time.time()
        return self._value

    def discard(self, authorization: str) -> bool:
        self._value = None
        return True


class InstallationToken:
    advice = "Check that the App is still installed and not suspended."

    def __init__(self, app: Connection, installation_id: int) -> None:
        self._app = app
        self._id = installation_id
        self._value: str | None = None
        self._renew_at = app.clock.now()
        self._renewing = asyncio.Lock()

    async def authorization(self) -> str:
        async with self._renewing:
            if self._value is None or self._app.clock.now() >= self._renew_at:
                self._value, self._renew_at = await self._mint()
            return self._value

    def discard(self, authorization: str) -> bool:
        if authorization == self._value:  # Otherwise another request has renewed it already.
            self._value = None
        return True

    def expire(self) -> None:
        self._value = None

    async def _mint(self) -> tuple[str, datetime]:
        route = "/app/installations/{installation_id}/access_tokens"
        url = expand(self._app.settings.api_url, route, {"installation_id": self._id})
        try:
            grant = (await self._app.send(Request("POST", url))).fields
        except (NotFound, Forbidden, Invalid) as error:
            # Passed on as it is, a 404 here would say that what the caller asked for is missing.
            message = f"GitHub gives no token for installation {self._id}. {self.advice}"
            raise BadCredentials(message, error.status) from error
        expires_at = datetime.fromisoformat(grant["expires_at"])
        return f"Bearer {grant['token']}", expires_at - TOKEN_MARGIN
