"""An item's comments, as the account that posts commands on it sees them."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from bot.github import Gateway, GitHubError, Mutation, document
from bot.github.issues import post_comment
from bot.github.nodes import Node, instant, nodes
from bot.github.snapshots import LONGEST_LAG
from bot.reading.repository import Repository
from contracts.workflow.command_parser import read_commands
from contracts.workflow.commands import CommandLine

SIGNATURE = "<!-- sent with wakeline -->"
RECEIPT = "EYES"
"""The sender's reaction to its own comment, once it has been shown the answer."""
LAG_POLL = 0.25


@dataclass(frozen=True)
class Sent:
    """A command that this account posted from the command line."""

    id: str
    url: str
    at: datetime
    line: CommandLine
    received: bool = False

    @classmethod
    def read(cls, comment: Node, prefix: str) -> Self | None:
        signed = comment["viewerDidAuthor"] and comment["body"].rstrip().endswith(SIGNATURE)
        if not signed or not (lines := read_commands(comment["body"], prefix)):
            return None
        groups = comment["reactionGroups"] or ()
        received = any(g["content"] == RECEIPT and g["viewerHasReacted"] for g in groups)
        return cls(comment["id"], comment["url"], instant(comment["createdAt"]), lines[0], received)


class Conversation:
    def __init__(self, gateway: Gateway, repo: Repository, number: int) -> None:
        self._gateway, self._repo, self._number = gateway, repo, number

    async def latest(self) -> list[Node]:
        return nodes(await self._listed())

    async def sent(self) -> list[Sent]:
        """This account's recent commands, oldest first, even if one was posted a moment ago."""
        prefix = self._repo.policy.commands.prefix
        found = (Sent.read(comment, prefix) for comment in await self._caught_up())
        return [sent for sent in found if sent]

    async def post(self, line: CommandLine) -> Sent:
        body = f"{line.line(self._repo.policy.commands.prefix)}\n\n{SIGNATURE}"
        made = await post_comment(self._gateway, self._repo.ref(self._number), body)
        return Sent(made["node_id"], made["html_url"], instant(made["created_at"]), line)

    async def mark_received(self, sent: Sent) -> None:
        """If this fails, the next run shows the same answer again, which does no harm."""
        reaction = Mutation("addReaction", {"subjectId": sent.id, "content": RECEIPT})
        with suppress(GitHubError):
            await self._gateway.mutate([reaction])

    async def _caught_up(self) -> list[Node]:
        """The list lags, so it is read until it holds as many comments as the item counts."""
        route = "/repos/{owner}/{repo}/issues/{issue_number}"
        item = await self._gateway.get(route, repo=self._repo.name, issue_number=self._number)
        # The count can include comments that GitHub hides for good.
        give_up_at = instant(item["updated_at"]) + LONGEST_LAG
        while True:
            listed = await self._listed()
            if listed["totalCount"] >= item["comments"] or self._gateway.now() > give_up_at:
                return nodes(listed)
            await asyncio.sleep(LAG_POLL)

    async def _listed(self) -> Node:
        variables = {"repo": self._repo.node_id, "number": self._number}
        data = await self._gateway.query(document("conversation"), variables)
        comments: Node = data["repo"]["item"]["comments"]
        return comments
