"""One item, with all that was said and done about it. Most take two requests."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bot.client.client import Client
from bot.git.branches import branch_for
from bot.github import Forbidden, NotFound, document
from bot.github.feedback import comment_of, failures, not_read, review_comments
from bot.github.nodes import Node, absent, nodes, ref_of
from bot.ledger.assembly import assemble
from bot.ledger.reader import all_comments
from bot.reading.repository import Repository
from contracts.claims.model import EDITS
from contracts.core.refs import ItemRef
from contracts.prompt.model import Exchange, Item
from contracts.record import Record
from contracts.requests.model import QUOTED_ANSWER
from contracts.snapshot import Snapshot
from contracts.workflow.actors import WRITE_ACCESS, Permission, is_bot
from contracts.workflow.facts import LINKED_PULLS, PULL
from handlers.prompt.origin import origin_of
from handlers.prompt.past import exchanges
from handlers.requests.state import question_of


class Read(NamedTuple):
    """`tip` is that of the branch named for the item, and `pulls` are the open ones for it."""

    item: Item
    tip: str | None
    pulls: list[ItemRef]


async def read_whole(client: Client, ref: ItemRef, snapshot: Snapshot | None = None) -> Read:
    cache, repo = client.cache, (await client.access(ref.repo)).repo
    snapshot = snapshot or await read_snapshot(client, ref)
    variables = {"repo": repo.node_id, "number": ref.number}
    variables["branch"] = f"refs/heads/{branch_for(ref.number)}"
    found = await cache.gateway.query(document("feedback"), variables, tolerate=absent("item"))
    node, branch = found["repo"]["item"], found["repo"]["branch"]
    if node is None or (comments := await all_comments(cache, repo, node)) is None:
        raise NotFound(f"There is no {ref}")
    item = await _item(client, repo, snapshot, node, comments)
    pulls = list(map(ref_of, nodes(branch["associatedPullRequests"] or None))) if branch else []
    linked = snapshot.facts.get(LINKED_PULLS.question(), ())
    pulls += [pull.ref for pull in linked if pull.status == "open"]
    return Read(item, branch["target"]["oid"] if branch else None, pulls)


async def read_snapshot(client: Client, ref: ItemRef) -> Snapshot:
    repo = (await client.access(ref.repo)).repo
    if (snapshot := await client.cache.read(repo, ref.number)) is None:
        raise NotFound(f"There is no {ref}")
    return snapshot


def record_in(snapshot: Snapshot) -> Record:
    return snapshot.stored.card.record if snapshot.stored.card else Record()


async def _item(
    client: Client, repo: Repository, snapshot: Snapshot, node: Node, comments: list[Node]
) -> Item:
    app, record, subject = client.cache.app_in(repo), record_in(snapshot), snapshot.subject
    ledger = assemble(repo.name, node, comments, app).entries
    said = [comment_of(it) for it in comments if not app.is_app(it["author"])]
    said += review_comments(node) if subject.is_pull else ()
    editors = (edit.account for edit in snapshot.facts.get(EDITS.question(), ()))
    roles = await _roles(repo, [subject.author, *editors, *(it.author for it in said)])
    asked = await asyncio.gather(*(_in_full(client, it) for it in exchanges(ledger, record)))
    return Item(
        ref=subject.ref,
        url=snapshot.url,
        title=snapshot.title,
        body=snapshot.body,
        author=subject.author,
        origin=origin_of(snapshot, record, roles, repo.policy, client.cache.gateway.now()),
        record=record,
        open=snapshot.open,
        ledger=ledger,
        exchanges=tuple(asked),
        comments=tuple(said),
        writers=frozenset(name for name, role in roles.items() if role in WRITE_ACCESS),
        pull=snapshot.facts.get(PULL.question()),
        checks=tuple(failures(node)) if subject.is_pull else (),
        unread=tuple(not_read(node)) if subject.is_pull else (),
    )


async def _roles(repo: Repository, accounts: Iterable[str | None]) -> dict[str, Permission]:
    """One list of the writers answers for any number of outsiders."""

    async def role(name: str) -> Permission:
        if repo.policy.agents_on(name) or name in repo.policy.operators:
            return "write"
        if is_bot(name):
            return "none"
        writers = await repo.people.writers(repo.name)
        if writers:
            return writers.get(name, "read")
        return await repo.people.permission(repo.name, name)

    return {name: await role(name) for name in set(accounts) if name}


async def _in_full(client: Client, exchange: Exchange) -> Exchange:
    """The item that asked keeps only the start of an answer, and nothing of a private one."""
    answer, request = exchange.answer, exchange.request
    if answer and request and not 0 < len(answer.text) < QUOTED_ANSWER - 1:
        with suppress(NotFound, Forbidden):
            question = question_of(record_in(await read_snapshot(client, request)))
            return replace(exchange, answer=(question and question.answer) or answer)
    return exchange
