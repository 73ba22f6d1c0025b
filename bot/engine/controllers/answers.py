"""An installation's one entry for a coded reply: it becomes an act on what the code names."""

from datetime import datetime, timedelta
from itertools import chain

from pydantic import JsonValue

from bot.engine.controllers.messages import change_in
from bot.engine.controllers.relay import (
    FAILURES,
    STARTING,
    FreshItem,
    is_asked_to_review,
    read_fresh,
    receipt_for,
    relay,
)
from bot.engine.state.installation import Installation
from bot.engine.state.retry_after import RETRY_AFTER
from bot.reading.repository import Repository
from bot.workqueue.queue import Later
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.notifications.acts import Act, ActReceipt, PhoneMessage, Verb
from contracts.notifications.model import CodedReply, ReplyReceipt
from contracts.report.findings import Summary
from contracts.requests.answer_codes import is_approval
from contracts.workflow.effects import Job
from handlers.escalation.stopped import stops_in
from handlers.phone.codes import Codes
from handlers.phone.message import message_of
from handlers.phone.replies import act_by, act_of, has_effect, says_back, snooze_in, work_left_by
from handlers.phone.view import Reader, review_entry
from handlers.requests.state import open_request

UNKNOWN = "Nothing open has this code. It may be done already. Send ? for what needs you now."


async def take_reply(installation: Installation | None, reply: CodedReply) -> ReplyReceipt:
    """Both ends are plain data, and nothing is raised, so a call can cross to another replica."""
    if installation is None or not installation.swept:
        return _receipt(reply, STARTING)
    try:
        async with installation.answering:
            return await _take(installation, reply)
    except FAILURES as error:
        return _receipt(reply, receipt_for(error, installation.gateway.now()))


def later(reply: CodedReply, reason: str, seconds: int = RETRY_AFTER) -> ReplyReceipt:
    return ReplyReceipt(code=reply.code, outcome="later", reason=reason, retry_after=seconds)


def unknown(reply: CodedReply) -> ReplyReceipt:
    return ReplyReceipt(code=reply.code, outcome="unknown", reason=UNKNOWN)


def _receipt(reply: CodedReply, of_act: ActReceipt, act: Act | None = None) -> ReplyReceipt:
    done = act if of_act.outcome == "taken" else None
    return ReplyReceipt(
        code=reply.code,
        outcome="refused" if of_act.outcome == "stale" else of_act.outcome,
        reason=of_act.reason,
        item=str(done.item) if done else None,
        verb=done.verb if done else None,
        retry_after=of_act.retry_after,
    )


async def _take(installation: Installation, reply: CodedReply) -> ReplyReceipt:
    if reply.via == "comment" and is_approval(reply.code):
        return unknown(reply)
    codes = Codes(reply.account, installation.phone.key)
    if agent := _stopped_agent(installation, codes, reply.code):
        return await _take_for_agent(installation, reply, agent)
    named = [item for item in installation.index if codes.meaning(reply.code, item)]
    if len(named) > 1 and is_approval(reply.code):
        raise InputError("Two items have this code. Act on GitHub.")
    fresh = await read_fresh(installation, named[0].ref) if named else None
    if not (fresh and (meaning := codes.meaning(reply.code, fresh.item))):
        return unknown(reply)
    act = act_of(reply, fresh.item, meaning, fresh.repo.policy, installation.gateway.now())
    receipt = await relay(installation, fresh, act)
    if receipt.outcome != "stale":
        return _receipt(reply, receipt, act)
    anew = await _ask_anew(installation, fresh, codes)
    reason, buttons = f"{receipt.reason}\n\n{anew.text}", tuple(chain(*anew.buttons))
    return _receipt(reply, receipt).evolve(reason=reason, buttons=buttons)


async def _ask_anew(installation: Installation, fresh: FreshItem, codes: Codes) -> PhoneMessage:
    """Further pushes send no message, so this is where the person gets the new head's code."""
    if not await is_asked_to_review(fresh.repo, fresh.item.record, codes.account):
        return PhoneMessage(text="It does not wait for your review now.")
    change = await change_in(installation, fresh.repo, fresh.snapshot, fresh.item)
    reader = Reader(codes.account, fresh.repo.policy, codes)
    return message_of([review_entry(fresh.item, change, reader)], 1)


def _stopped_agent(installation: Installation, codes: Codes, code: str) -> str | None:
    repos, index = installation.repos.values(), installation.index
    agents = (stop.silence.agent for it in repos for stop in stops_in(it.name, index, it.policy))
    return next((agent for agent in agents if codes.for_stop(agent) == code), None)


async def _take_for_agent(
    installation: Installation, reply: CodedReply, agent: str
) -> ReplyReceipt:
    """An item that refuses holds up no other, and sending the reply again takes what is left."""
    receipts: dict[ItemRef, ReplyReceipt] = {}
    for known in work_left_by(agent, installation.index):
        try:
            if receipt := await _take_for_item(installation, reply, known, agent):
                receipts[known.ref] = receipt
        except InputError as refusal:
            receipts[known.ref] = _receipt(reply, receipt_for(refusal, installation.gateway.now()))
    if not receipts:
        raise InputError(f"{agent} has left nothing to pass on.")
    taken = [it for it in receipts.values() if it.item]
    if not taken:
        return next(iter(receipts.values()))
    rest = f"{len(receipts) - len(taken)} more could not be." if len(taken) < len(receipts) else ""
    items = ", ".join(str(it.item) for it in taken)
    return taken[0].evolve(item=items, reason=f"{taken[0].reason} {rest}".strip())


async def _take_for_item(
    installation: Installation, reply: CodedReply, known: Summary, agent: str
) -> ReplyReceipt | None:
    fresh = await read_fresh(installation, known.ref)
    item, policy = fresh.item, fresh.repo.policy
    until = snooze_in(reply.text, policy, installation.gateway.now())
    if until is None and not says_back(reply):
        raise InputError("It takes back, later or a time.")
    verb: Verb = "send-back" if until is None else "snooze"
    if not (work_left_by(agent, [item]) and has_effect(verb, item.record, policy)):
        return None
    act = act_by(reply, item, verb, until or "")
    return _receipt(reply, await relay(installation, fresh, act), act)


async def forward_answer(
    installation: Installation, repo: Repository, _: ItemRef, job: Job
) -> dict[str, JsonValue]:
    """A reply in a comment that names another request."""
    reply = CodedReply.model_validate(job.data["reply"])
    request = open_request(installation.index, reply.code)
    home = installation.repo_named(request.ref.repo) if request else None
    if home and repo.private and not home.private:
        reply = reply.evolve(text=f"{reply.word}, in a comment in a private repository")
    # After an outage, the code may have gone to a request that its writer never saw.
    if request and request.subject.created_at > datetime.fromisoformat(str(job.data["at"])):
        receipt = unknown(reply)
    else:
        receipt = await take_reply(installation, reply)
    if receipt.outcome == "later":
        raise Later(
            receipt.reason, installation.gateway.now() + timedelta(seconds=receipt.retry_after)
        )
    outcome = ReplyReceipt(code=receipt.code, outcome=receipt.outcome)
    return {"receipt": outcome.model_dump(exclude_defaults=True), "comment": job.data["comment"]}
