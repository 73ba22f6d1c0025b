"""From a form to the relay, and from its receipt to a sentence."""

from collections.abc import Mapping
from typing import NamedTuple

from aiohttp import web
from pydantic import ValidationError

from bot.engine.app import Engine
from bot.web.signin.viewer import Viewer
from contracts.core.refs import short
from contracts.notifications.acts import Act, ActReceipt, Verb
from contracts.requests.model import LONGEST_ANSWER
from handlers.overview.entries import MOST_SENT_BACK

_DONE: dict[Verb, str] = {
    "answer": "Answered {items}.",
    "approve": "Approved {sha} of {items}.",
    "reject": "Rejected {sha} of {items}.",
    "accept": "Accepted {items}.",
    "snooze": "Snoozed {items}.",
    "pass": "Passed {items} to {to}.",
    "send-back": "Sent {items} back.",
    "close": "Closed {items}.",
}
_STATUS = {"taken": 200, "stale": 409, "refused": 422, "later": 503}


class Outcome(NamedTuple):
    status: int
    message: str


def acts_in(form: Mapping[str, str], viewer: Viewer) -> list[Act]:
    """`items` names each with the stamp that was shown, as in `acme/app#7@STAMP`."""
    named = [each.partition("@") for each in form.get("items", "").split()]
    said = {
        "verb": form.get("verb"),
        "text": form.get("choice") or form.get("text", ""),
        "sha": form.get("sha") or None,
        "to": form.get("to", ""),
    }
    if not (0 < len(named) <= MOST_SENT_BACK and all(seen for _, _, seen in named)):
        raise web.HTTPBadRequest(text=f"Name 1 to {MOST_SENT_BACK} items, each with its stamp.")
    by = {"account": viewer.login, "via": "inbox"}
    try:
        return [Act.model_validate(by | said | {"item": it, "seen": seen}) for it, _, seen in named]
    except ValidationError as error:
        raise web.HTTPBadRequest(text=f"Bad {error.errors()[0]['loc'][0]} in the form.") from None


async def carry_out(engine: Engine, viewer: Viewer, acts: list[Act]) -> Outcome:
    """An item that refuses holds up no other."""
    receipts = [await _receipt(engine, viewer, act) for act in acts]
    taken = [act for act, it in zip(acts, receipts, strict=True) if it.outcome == "taken"]
    status = max(_STATUS[receipt.outcome] for receipt in receipts)
    reasons = dict.fromkeys(receipt.reason for receipt in receipts)
    return Outcome(status, " ".join(filter(None, (_done(taken), *reasons))))


async def _receipt(engine: Engine, viewer: Viewer, act: Act) -> ActReceipt:
    if why := viewer.refusal(act.verb, act.item.repo) or _too_long(act):
        return ActReceipt(outcome="refused", reason=why)
    return await engine.receive_act(act)


def _too_long(act: Act) -> str | None:
    """The relay would cut it short."""
    over = len(act.text) - LONGEST_ANSWER
    return (
        f"That is {over:,} over the limit of {LONGEST_ANSWER:,} characters." if over > 0 else None
    )


def _done(acts: list[Act]) -> str:
    if not acts:
        return ""
    first, items = acts[0], ", ".join(str(act.item) for act in acts)
    return _DONE[first.verb].format(items=items, sha=short(first.sha or ""), to=first.to)
