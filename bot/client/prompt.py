"""Reading what an agent's prompt needs: the item, and those that its work lies in."""

import asyncio
from contextlib import suppress

from bot.client.client import Client, RepoAccess
from bot.client.memory import read_memory
from bot.client.poster import Answer
from bot.client.prompt_item import Read, read_whole
from bot.git.branches import branch_for, number_in
from bot.github import Forbidden, NotFound
from contracts.core.refs import ItemRef
from contracts.prompt.model import Branch, Item, Prompt, Situation
from contracts.snapshot import Snapshot
from handlers.claims.state import work_of
from handlers.prompt.finish import Reader
from handlers.prompt.prompt import prompt_for
from handlers.requests.state import question_of

MOST_RELATED = 4


async def read_prompt(
    client: Client,
    ref: ItemRef,
    *,
    session: str = "",
    snapshot: Snapshot | None = None,
    tools: bool = False,
) -> Prompt:
    """For the client's actor. After a claim, pass the `snapshot` that showed it granted."""
    access = await client.access(ref.repo)
    situation, memory = await asyncio.gather(
        read_situation(client, ref, snapshot), read_memory(client.batch, access)
    )
    return prompt_for(situation, Reader(access.me, session, tools), memory)


async def prompt_after(client: Client, claimed: Answer, *, tools: bool = False) -> Prompt:
    """The brief is from the read that found the claim granted, so it is the one accepted."""
    snapshot, session = claimed.snapshot, claimed.sent.line.options.get("session", "")
    ref = snapshot.subject.ref
    return await read_prompt(client, ref, session=session, snapshot=snapshot, tools=tools)


async def read_situation(
    client: Client, ref: ItemRef, snapshot: Snapshot | None = None
) -> Situation:
    access, read = await client.access(ref.repo), await read_whole(client, ref, snapshot)
    refs = _related(read)
    found = await asyncio.gather(*(_if_readable(client, it) for it in refs[:MOST_RELATED]))
    if question_of(read.item.record) and found and (origin := found[0]):
        # The item that asked makes no sense without its own task or pull request.
        refs += _related(origin)
        found += await asyncio.gather(*(_if_readable(client, it) for it in refs[1:MOST_RELATED]))
    others = [it.item for it in found if it]
    unread = tuple(it for it in refs if it not in (other.ref for other in others))
    # Anyone can open a pull request that says `Closes #12`.
    handed_off = work_of(read.item.record).pulls
    related = tuple(
        it
        for it in others
        if not it.pull or (it.open and (it.origin == "writer" or it.ref in handed_off))
    )
    return Situation(read.item, _branch(read, related, access), related, unread)


def _branch(read: Read, related: tuple[Item, ...], access: RepoAccess) -> Branch:
    """A task's work goes on in an agent's pull request, and never in another person's."""
    ref, me = read.item.ref, access.me
    ours = (
        it.pull
        for it in related
        if it.pull and it.pull.head_repo == ref.repo
        if it.author == me.actor.account or me.policy.agents_on(it.author or "")
    )
    if pull := read.item.pull or next(ours, None):
        return Branch(pull.branch, pull.base, pull.head)
    return Branch(branch_for(ref.number), default_branch(access), read.tip)


def default_branch(access: RepoAccess) -> str:
    return str((access.node["defaultBranchRef"] or {}).get("name", ""))


def _related(read: Read) -> list[ItemRef]:
    item, question = read.item, question_of(read.item.record)
    if item.pull:
        number = item.pull.head_repo == item.ref.repo and number_in(item.pull.branch)
        refs = [*item.pull.closes, *([ItemRef(item.ref.repo, number)] if number else [])]
    elif question:
        refs = [question.origin] if question.origin else []
    else:
        refs = [*work_of(item.record).pulls, *read.pulls]
    return [ref for ref in dict.fromkeys(refs) if ref != item.ref]


async def _if_readable(client: Client, ref: ItemRef) -> Read | None:
    with suppress(NotFound, Forbidden):
        return await read_whole(client, ref)
    return None
