"""Who the server acts as, and where. It is all fixed before the agent's first call."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, chdir
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from mcp.server.mcpserver.exceptions import ToolError

from bot.client.answers import answer_fields
from bot.client.client import Client, RepoAccess
from bot.client.coding_agent import in_a_run, servers_session
from bot.client.connection import personal_cache
from bot.client.lines import command_line
from bot.client.names import clone_repo, read_repos
from bot.client.poster import Answer, Poster
from bot.config.settings import Settings
from bot.git.command import GitError
from bot.github import GitHub
from bot.mcp.checkout import Checkout
from bot.terminal.exits import exit_code
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.workflow.commands import CommandLine

PATIENCE = 45.0
"""Seconds to wait for the App. Codex gives up on a tool after 60."""


@dataclass(frozen=True)
class Caller:
    """`checkout` is the reason why there is none, if the server did not start in a clone."""

    settings: Settings
    actor: str | None
    session: str
    item: ItemRef | None
    repos: Sequence[str]
    checkout: Checkout | str

    @classmethod
    async def at_start(
        cls,
        settings: Settings,
        actor: str | None,
        session: str | None,
        item: str | None,
        repos: Sequence[str],
        directory: Path,
    ) -> Self:
        if in_a_run():  # Droid has only the installed server, whose options are for other sessions.
            actor, repos = settings.actor or actor, ()
        with chdir(directory):
            names, here = read_repos(repos or settings.repos), clone_repo()
        try:
            checkout: Checkout | str = await Checkout.at(directory, here)
        except GitError as error:
            checkout = str(error)
        caller = cls(
            settings,
            actor or settings.actor,
            session or settings.session or "",
            None,
            names,
            checkout,
        )
        if not item:
            return caller
        ref = caller.ref(item)
        return replace(caller, item=ref, repos=names if repos else [ref.repo])

    def called_with(self, meta: Mapping[str, Any]) -> Self:
        """Codex and Droid name their session in each call, and Claude Code in a variable."""
        named = meta.get("sessionId") or meta.get("assemblySessionId") or servers_session()
        return replace(self, session=self.session or str(named or ""))

    @asynccontextmanager
    async def client(self) -> AsyncIterator[Client]:
        """A new one for each call, since a server outlives any cache."""
        try:
            async with GitHub(self.settings) as github:
                yield Client(personal_cache(self.settings, github), self.actor)
        except Exception as error:
            if exit_code(error) is None:
                raise
            raise ToolError(str(error)) from None

    def ref(self, text: str | None) -> ItemRef:
        if not (text := (text or "").strip()):
            if self.item is None:
                raise InputError("Name the item, as in `owner/name#12`.")
            return self.item
        here = self.repos[0] if len(self.repos) == 1 else None
        return ItemRef.parse(f"#{text}" if text.isdecimal() else text, here)

    async def as_agent(self, client: Client, repo: str) -> RepoAccess:
        """Whatever writes goes through here, so that no tool speaks as a person."""
        access, account = await client.access(repo), await client.viewer()
        actor = access.me.actor
        if actor.kind != "agent":
            raise InputError(
                f"This tool acts only as an agent, and {actor.name} is none in the policy of "
                f"{repo}. Ask the user to name you there under `actors`, and to run "
                "`open-work install` with `--as` that name."
            )
        if actor.account != account:
            raise InputError(f"The token is {account}'s, and not that of {actor.name}.")
        return access

    def line(self, access: RepoAccess, name: str, text: str, wake: str | None) -> CommandLine:
        options = {"as": access.me.actor.name, "session": self.session, "wake": wake}
        # After a space, even `as=lead` is only text.
        return command_line(name, [f" {text}"], options, self.settings)

    async def give(
        self, client: Client, ref: ItemRef, name: str, text: str = "", wake: str | None = None
    ) -> tuple[Poster, Answer]:
        line = self.line(await self.as_agent(client, ref.repo), name, text, wake)
        poster = await Poster.on(client.cache, ref, self.settings.list_lag)
        return poster, await poster.give(line, PATIENCE)


async def told(poster: Poster, answer: Answer) -> str:
    """The App's answer. Anything but an acceptance is an error, which a model will not skim."""
    fields = answer_fields(answer)
    await poster.received(answer)
    said = f"{fields['item']}: {answer.outcome}. {fields['reason']}"
    if answer.outcome != "accepted":
        raise ToolError(said)
    return f"{said}\n{fields['reply']}".strip()
