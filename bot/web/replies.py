"""From a person's message to a receipt for each reply in it."""

import asyncio
from typing import Literal

from bot.engine.app import Engine
from bot.engine.controllers.relay import STARTING
from contracts.core.base import InputError
from contracts.notifications.acts import Asking, PhoneMessage, Verb
from contracts.notifications.model import CodedReply, ReplyReceipt
from contracts.requests.answer_parser import LONGEST_MESSAGE, MOST_REPLIES, read_replies

_MOST_TELLING_FIRST = ("later", "refused", "unknown")
_DONE: dict[Verb | None, str] = {
    "approve": "approved",
    "reject": "rejected",
    "accept": "accepted",
    "snooze": "snoozed",
    "send-back": "sent back",
}


async def take_message(
    engine: Engine, account: str, message: str, via: Literal["token", "Telegram"]
) -> list[ReplyReceipt]:
    """Raises `InputError`, with nothing written, if any part of the message cannot be read."""
    if len(message) > LONGEST_MESSAGE:
        raise InputError(f"A message can hold {LONGEST_MESSAGE} characters.")
    found = read_replies(message)
    if not found or not all(reply.code and reply.text for reply in found):
        raise InputError(
            "Give each code and then its answer, as in K7Q yes. Send ? for what needs you."
        )
    if len(found) > MOST_REPLIES:
        raise InputError(f"A message can hold {MOST_REPLIES} replies.")
    said = (
        CodedReply(account=account, code=each.code or "", text=each.text, word=each.word, via=via)
        for each in found
    )
    return [await _deliver(engine, reply) for reply in said]


async def _deliver(engine: Engine, reply: CodedReply) -> ReplyReceipt:
    """A code is unique only within an installation, so with several, each is asked first."""
    ids = sorted(engine.listed)
    if not ids:
        return engine.receipt_with_no_installation(reply)
    if len(ids) == 1:
        return await engine.receive_reply(ids[0], reply)
    trial = reply.evolve(trial=True)
    receipts = await asyncio.gather(*(engine.receive_reply(id, trial) for id in ids))
    takers = {id: it.item for id, it in zip(ids, receipts, strict=True) if it.outcome == "taken"}
    if len(takers) > 1:
        reason = f"Both {' and '.join(map(str, takers.values()))} have this code. Answer on GitHub."
        return ReplyReceipt(code=reply.code, outcome="refused", reason=reason)
    if takers:
        return await engine.receive_reply(next(iter(takers)), reply)
    return min(receipts, key=lambda it: _MOST_TELLING_FIRST.index(it.outcome))


async def what_needs(engine: Engine, account: str) -> list[PhoneMessage]:
    """A message for each installation in which something does, or that cannot say."""
    asking = Asking(account=account)
    found = await asyncio.gather(*(engine.receive_asking(id, asking) for id in engine.listed))
    troubles = {it.trouble for it in found if it.trouble} if engine.started else {STARTING.reason}
    messages = [it.message for it in found if it.message]
    messages += [PhoneMessage(text=f"Not everything could be read. {why}") for why in troubles]
    return messages or [PhoneMessage(text="Nothing needs you.")]


def in_words(receipts: list[ReplyReceipt]) -> str:
    return "\n".join(f"{it.code}: {_outcome(it)}. {it.reason}".rstrip() for it in receipts)


def _outcome(receipt: ReplyReceipt) -> str:
    done = _DONE.get(receipt.verb, "written on")
    return f"{done} {receipt.item}" if receipt.item else "not taken"
