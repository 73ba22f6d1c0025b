"""`POST /answers`, for a bridge from SMS or a chat, and the life of the Telegram poller."""

from collections.abc import AsyncIterator

from aiohttp import web
from pydantic import BaseModel

from bot.config.settings import Settings
from bot.engine.app import Engine
from bot.engine.process.background import in_background
from bot.notify.settings import NotifySettings
from bot.web.json_api import Refusal, authorise, json_route, read_json
from bot.web.replies import in_words, take_message, what_needs
from bot.web.signin.guard import SIGN_IN
from bot.web.telegram import follow_telegram
from contracts.core.base import InputError
from handlers.phone.replies import asks_what_needs_them


class Message(BaseModel):
    text: str


def take_answers(app: web.Application, engine: Engine, settings: Settings) -> None:
    own = settings.section(NotifySettings)
    tokens = own.tokens

    async def receive(request: web.Request) -> web.Response:
        if not tokens:
            raise Refusal(404, "Answers are off: WAKELINE_ANSWER_TOKEN is not set.")
        account = authorise(request, tokens)
        return await _respond(engine, account, await read_json(request, Message))

    async def polling(_: web.Application) -> AsyncIterator[None]:
        async with in_background(follow_telegram(engine, app[SIGN_IN], own)):
            yield

    app.router.add_post("/answers", json_route(receive))
    app.cleanup_ctx.append(polling)


async def _respond(engine: Engine, account: str, message: Message) -> web.Response:
    if asks_what_needs_them(message.text):
        text = "\n\n".join(each.text for each in await what_needs(engine, account))
        return web.json_response({"answers": [], "text": text})
    try:
        receipts = await take_message(engine, account, message.text, "token")
    except InputError as error:
        raise Refusal(422, f"text: {error}", field="text") from None
    if wait := next((receipt for receipt in receipts if receipt.outcome == "later"), None):
        raise Refusal(503, wait.reason, retry_after=wait.retry_after)
    if not any(receipt.outcome == "taken" for receipt in receipts):
        raise Refusal(422, f"text: {in_words(receipts)}", field="text")
    answers = [receipt.model_dump(exclude_defaults=True) for receipt in receipts]
    return web.json_response({"answers": answers, "text": in_words(receipts)})
