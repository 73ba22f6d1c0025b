"""Settling a race for an item before anyone comments, since each loser would cost several writes.

A bid is a 👀 on the item, which notifies nobody. GitHub tells only one session of an account that
it made the reaction, and among accounts the oldest leads. The App still decides.
"""

import asyncio
import random
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.client.client import Client
from bot.github import Forbidden, Invalid, NotFound
from bot.github.nodes import Node, instant
from contracts.core.refs import ItemRef
from contracts.runs.lines import COMMAND as RUNNER
from contracts.snapshot import Snapshot
from contracts.workflow.actors import WRITE_ACCESS
from contracts.workflow.events import Commanded, Commented
from handlers.agenda.identity import Identity
from handlers.fold.inputs import unseen

REACTIONS = "/repos/{owner}/{repo}/issues/{issue_number}/reactions"
ONE_REACTION = "/repos/{owner}/{repo}/issues/{issue_number}/reactions/{reaction_id}"
EYES = "eyes"
LASTS = timedelta(seconds=15)
"""For the bidder's comment to appear."""
LASTS_UNANSWERED = timedelta(minutes=2)
"""For a busy App to answer that comment."""
SPREAD = 0.5
"""Seconds over which the losers scatter, so that they do not meet again at the next task."""


@dataclass(frozen=True)
class Bid:
    id: int
    account: str
    at: datetime


class Bids:
    def __init__(self, client: Client) -> None:
        self._client, self._gateway = client, client.cache.gateway
        self.leaders: dict[ItemRef, str] = {}
        """The account whose bid led, on each item at which this process was not first."""

    async def win(self, item: Snapshot) -> bool:
        """`item` is as just read. Where no bid can be made, the App alone settles the race."""
        try:
            return await self._win(item)
        except (Forbidden, Invalid, NotFound):
            return True

    async def _win(self, item: Snapshot) -> bool:
        ref, viewer = item.subject.ref, await self._client.viewer()
        where: Node = {"repo": ref.repo, "issue_number": ref.number}
        if await self._leader(item, bids := await self._listed(ref)):
            return False
        for spent in (bid for bid in bids if bid.account == viewer):
            with suppress(NotFound):  # Another session has taken it off.
                await self._gateway.write("DELETE", ONE_REACTION, reaction_id=spent.id, **where)
        mine, is_new = await self._gateway.get_or_create(REACTIONS, {"content": EYES}, **where)
        self.leaders[ref] = viewer
        earlier = [bid for bid in await self._listed(ref) if bid.id < mine["id"]] if is_new else []
        if is_new and not await self._leader(item, earlier):
            return True
        await asyncio.sleep(random.uniform(0, SPREAD))
        return False

    async def _listed(self, ref: ItemRef) -> list[Bid]:
        pages = self._gateway.pages(REACTIONS, repo=ref.repo, issue_number=ref.number, content=EYES)
        return [
            Bid(it["id"], it["user"]["login"].lower(), instant(it["created_at"]))
            async for it in pages
            if it["user"]
        ]

    async def _leader(self, item: Snapshot, bids: list[Bid]) -> Bid | None:
        """An outsider's reaction is no bid, so it cannot hold a task back."""
        access, now = await self._client.access(item.subject.ref.repo), self._gateway.now()
        repo, agents = access.repo, access.repo.policy.agents_on
        for bid in (bid for bid in bids if stands(bid, item, access.me, now)):
            known = bid.account == access.me.actor.account or agents(bid.account)
            if known or await repo.people.permission(repo.name, bid.account) in WRITE_ACCESS:
                self.leaders[item.subject.ref] = bid.account
                return bid
        return None


def stands(bid: Bid, item: Snapshot, me: Identity, now: datetime) -> bool:
    """Until the App has answered a claim that followed it, or the bidder is taken for dead."""
    ledger = item.stored.ledger
    if any(_takes_the_item(entry.event) and entry.event.at >= bid.at for entry in ledger):
        return False
    comments = (event for event in unseen(item, me.policy) if isinstance(event, Commented))
    has_asked = any(it.account == bid.account and it.at >= bid.at for it in comments)
    return now - bid.at < (LASTS_UNANSWERED if has_asked else LASTS)


def _takes_the_item(event: object) -> bool:
    if not isinstance(event, Commanded):
        return False
    name, text = event.line.name, event.line.text
    return name == "claim" or (name == RUNNER and text.startswith("start"))
