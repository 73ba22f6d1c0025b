"""`POST /signals` and `POST /signals/alertmanager`."""

import structlog
from aiohttp import web
from pydantic import ValidationError

from bot.config.settings import Settings
from bot.config.signal_tokens import SignalSettings, SignalToken
from bot.engine.app import Engine
from bot.web.json_api import Refusal, authorise, invalid, json_route, read_json
from contracts.signals.alertmanager import Notification
from contracts.signals.model import Batch, Incoming

MAX_NOTIFICATION = 4 * 1024 * 1024

log = structlog.get_logger(__name__)


class SignalRoutes:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self._engine = engine
        self._tokens = settings.section(SignalSettings).tokens

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/signals", json_route(self._signal)),
            web.post("/signals/alertmanager", json_route(self._alerts)),
        ]

    async def _signal(self, request: web.Request) -> web.Response:
        token = self._token(request)
        return await self._deliver((await read_json(request, Incoming),), token)

    async def _alerts(self, request: web.Request) -> web.Response:
        token = self._token(request)
        sent = await read_json(request, Notification, MAX_NOTIFICATION)
        repo = request.query.get("repo") or (sent.common_labels or {}).get("repo")
        if not repo:
            advice = "Add ?repo=owner/name to the URL, or group the alerts by a `repo` label"
            raise Refusal(422, f"repo: {advice}.", field="repo")
        try:
            signals = sent.signals(repo)
        except ValidationError as error:
            raise invalid(error) from None
        return await self._deliver(signals, token)

    def _token(self, request: web.Request) -> SignalToken:
        if not self._tokens:
            raise Refusal(404, "Signals are off: WAKELINE_SIGNAL_TOKEN is not set.")
        return authorise(request, ((token.secret, token) for token in self._tokens))

    async def _deliver(self, signals: tuple[Incoming, ...], token: SignalToken) -> web.Response:
        first = signals[0]
        if not token.covers(first.repo):
            raise Refusal(403, f"This token is not for {first.repo}.")
        receipt = await self._engine.receive_signals(Batch(signals=signals))
        if receipt.outcome == "refused":
            raise Refusal(422, f"repo: {receipt.reason}", field="repo")
        if receipt.outcome == "later":
            raise Refusal(503, receipt.reason, retry_after=receipt.retry_after)
        item = next(filter(None, receipt.items), None)
        log.info("signal taken", source=first.source, count=len(signals), item=item)
        return web.json_response({"item": item}, status=201 if receipt.outcome == "opened" else 200)
