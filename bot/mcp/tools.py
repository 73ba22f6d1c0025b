"""The tools. Their docstrings are what the model reads."""

from typing import Annotated, Literal

from mcp.server.mcpserver import Context
from pydantic import Field
from rich.text import Text as Styled

from bot.client.client import Client
from bot.client.linear import Linear, LinearSettings
from bot.client.listing import Lister
from bot.client.next_task import Picker
from bot.client.poster import Answer, Poster
from bot.client.prompt import prompt_after, read_prompt
from bot.client.prompt_item import read_snapshot, record_in
from bot.client.sources import NO_REPOSITORY, Sources
from bot.github.issues import post_comment
from bot.ledger.tracing import trace
from bot.mcp.caller import PATIENCE, Caller, told
from bot.mcp.publish import Change, publish_change
from bot.terminal.why_page import why_page
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.core.text import plain
from contracts.workflow.commands import MAX_TEXT
from handlers.claims.handoffs import Written
from handlers.openwork.agents import for_an_agent
from handlers.openwork.view import DATA, list_text
from handlers.prompt.duty import duty_of
from handlers.prompt.endings import ending

Item = Annotated[str, Field(description="Such as owner/name#12. Default: the item of this run.")]
Text = Annotated[str, Field(min_length=1, max_length=MAX_TEXT - 100)]
When = Annotated[str, Field(description="A time such as 2d or friday, or an item such as #7.")]
NOT_YOURS = "the turn is not yours, so nothing was posted. The tool why says what happened."


class Tools:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    async def my_work(
        self, call: Context, item: Annotated[str, Field(description="Optional.")] = ""
    ) -> str:
        """List what is yours, most urgent first. With an item, give all that you need to go on
        with it: the brief, answers, handoffs, reviews, failing checks, and how to finish."""
        caller = self._at(call)
        async with caller.client() as client:
            if item:
                await caller.as_agent(client, (ref := caller.ref(item)).repo)
                return (await read_prompt(client, ref, session=caller.session, tools=True)).text
            linear = Linear(caller.settings.section(LinearSettings))
            work = await Lister(Sources(client, linear, caller.repos, narrow=True)).list_all()
            return f"{list_text(for_an_agent(work))}\n\n{DATA}"

    async def claim(self, call: Context, item: Item = "") -> str:
        """Take a ready task, or with no item the best one, and get all that you need to do it.
        On a task that you hold, this extends your lease."""
        caller = self._at(call)
        async with caller.client() as client:
            if item or caller.item:
                poster, answer = await caller.give(client, caller.ref(item), "claim")
            else:
                poster, answer = await _claim_next(caller, client)
            said = await told(poster, answer)
            return f"{said}\n\n{(await prompt_after(client, answer, tools=True)).text}"

    async def publish(
        self,
        call: Context,
        message: Annotated[str, Field(description="The commit's message.")],
        title: Annotated[str, Field(description="Of the pull request. Default: as it is.")] = "",
        body: Annotated[str, Field(description="Of the pull request: what, and why.")] = "",
        draft: bool = False,
        item: Item = "",
    ) -> str:
        """Commit every change in the working tree, push it to the item's own branch, and open or
        update its pull request. Do not wait for checks afterwards: hand off, and stop."""
        async with self._caller.client() as client:
            change = Change(message, title, body, draft)
            return await publish_change(self._at(call), client, self._caller.ref(item), change)

    async def handoff(
        self, call: Context, outcome: Written, summary: Text, wake: When = "", item: Item = ""
    ) -> str:
        """End your turn, and then stop. `done`: for a task, name its pull request or give the
        result; for a review's comments, reply; for a request, answer it or say how you used the
        answer. `blocked` needs `wake`. `released`: someone else should do it. `failed`: it cannot
        be done as written."""
        caller = self._at(call)
        async with caller.client() as client:
            access = await caller.as_agent(client, (ref := caller.ref(item)).repo)
            duty = duty_of(record_in(await read_snapshot(client, ref)), access.me)
            end = ending(duty, outcome, summary, wake or None)
            if end.comment:
                # As plain text, so that it holds no command and mentions nobody.
                body = f"**{access.me.actor.name}:** {plain(end.comment, MAX_TEXT)}"
                await post_comment(client.cache.gateway, ref, body)
            if end.command:
                return await told(*await caller.give(client, ref, end.command, end.text, end.wake))
            return f"{ref}: " + ("replied." if end.comment else NOT_YOURS)

    async def review(
        self,
        call: Context,
        verdict: Literal["approve", "reject"],
        sha: Annotated[str, Field(pattern="^[0-9a-f]{7,40}$", description="The head you read.")],
        reason: Annotated[str, Field(description="For a rejection: what to change, where.")] = "",
        item: Item = "",
    ) -> str:
        """Give your verdict on exactly this commit of a pull request. It counts as an agent's."""
        return await self._give(
            call, item, verdict, f"{sha} {reason}" if verdict == "reject" else sha
        )

    async def ask(
        self,
        call: Context,
        question: Annotated[str, Field(description="At most 200 characters.")],
        who: str = "operator",
        item: Item = "",
    ) -> str:
        """Ask for what only a person can decide, and then stop. You are started again with the
        answer."""
        return await self._give(call, item, "ask", f"{who} {question}")

    async def park(self, call: Context, when: When, item: Item = "") -> str:
        """Put an item off until a time or an event, and then stop."""
        return await self._give(call, item, "park", when)

    async def why(self, item: Item = "") -> str:
        """Say what happened to an item, whose turn it is, and where it stopped."""
        async with self._caller.client() as client:
            repo = await client.cache.add_repo((ref := self._caller.ref(item)).repo)
            found = await trace(client.cache, repo, ref.number)
            return Styled.from_ansi("\n".join(why_page(found, repo.policy.zone))).plain

    async def _give(self, call: Context, item: str, name: str, text: str) -> str:
        async with self._caller.client() as client:
            return await told(
                *await self._at(call).give(client, self._caller.ref(item), name, text)
            )

    def _at(self, call: Context) -> Caller:
        return self._caller.called_with(call.request_context.meta or {})


async def _claim_next(caller: Caller, client: Client) -> tuple[Poster, Answer]:
    if not caller.repos:
        raise InputError(f"Name a repository. {NO_REPOSITORY}")
    first, *_ = [await caller.as_agent(client, repo) for repo in caller.repos]
    picker = Picker(client, caller.line(first, "claim", "", None), caller.settings.list_lag)
    unread = [*await picker.load(caller.repos), *client.cache.unreadable]
    if found := await picker.claim(PATIENCE):
        return found
    held = [it.ref for it in picker.held()]
    notes = _naming("You hold", held) + _naming("Could not read", unread)
    raise InputError(f"No task is free for you to claim.{notes}")


def _naming(start: str, refs: list[ItemRef]) -> str:
    return f" {start} {', '.join(map(str, refs))}." if refs else ""
