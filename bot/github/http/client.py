"""The process's one HTTP session, and a gateway for each identity."""

from typing import Self

import aiohttp

from bot.config.settings import Settings
from bot.github.http.auth import AppJwt, InstallationToken, PersonalToken
from bot.github.http.clock import Clock
from bot.github.http.connection import Connection, Credentials
from bot.github.http.gateway import Gateway
from bot.github.http.transport import TIMEOUT, Transport, open_session


class GitHub:
    """Use it as `async with GitHub(settings) as github`.

    A rate limit is waited out if it ends within `patience` seconds, and raises `Deferred` if not.
    Retries begin `retry_wait` seconds apart.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        patience: float = 60,
        retry_wait: float = 0.5,
        timeout: aiohttp.ClientTimeout = TIMEOUT,
    ) -> None:
        self.clock = Clock()
        self._settings = settings
        self._patience = patience
        self._retry_wait = retry_wait
        self._timeout = timeout
        self._app: Connection | None = None
        self._gateways: dict[int | str, Gateway] = {}
        self._tokens: dict[int, InstallationToken] = {}

    async def __aenter__(self) -> Self:
        self._session = open_session(self._timeout)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    def as_app(self) -> Gateway:
        self._app_connection()
        return self._gateways["app"]

    def as_installation(self, id: int) -> Gateway:
        if id not in self._gateways:
            token = self._tokens[id] = InstallationToken(self._app_connection(), id)
            self._gateways[id] = Gateway(self._connection(token))
        return self._gateways[id]

    def as_person(self) -> Gateway:
        if "person" not in self._gateways:
            token = PersonalToken(self._settings.personal_token())
            self._gateways["person"] = Gateway(self._connection(token))
        return self._gateways["person"]

    def renew_token(self, id: int) -> None:
        """A token keeps the permissions that it was made with."""
        if token := self._tokens.get(id):
            token.expire()

    def forget(self, id: int) -> None:
        """Drop an installation's token and counts, when it is removed."""
        self._tokens.pop(id, None)
        self._gateways.pop(id, None)

    def _app_connection(self) -> Connection:
        if self._app is None:
            self._app = self._connection(AppJwt(self._settings.app_credentials()))
            self._gateways["app"] = Gateway(self._app)
        return self._app

    def _connection(self, credentials: Credentials) -> Connection:
        transport = Transport(self._session, self.clock, self._settings.api_url)
        return Connection(
            transport,
            credentials,
            self._settings,
            patience=self._patience,
            retry_wait=self._retry_wait,
        )
