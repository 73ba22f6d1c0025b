"""A branch's pushes. GitHub vouches for their accounts and times, as it does not for a commit's."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import NamedTuple

from bot.github.http.gateway import Gateway
from bot.github.nodes import instant, rest_account
from contracts.core.refs import Sha


class BranchPush(NamedTuple):
    id: int
    at: datetime
    account: str | None
    before: Sha | None
    """None for the push that made the branch."""
    after: Sha


async def pushes_to(gateway: Gateway, repo: str, branch: str) -> AsyncIterator[BranchPush]:
    """Newest first, back to the branch's making. Pages are read only as they are needed.

    An earlier branch of the same name is another branch, unless this one restored it.
    """
    rows = gateway.pages("/repos/{owner}/{repo}/activity", repo=repo, ref=f"refs/heads/{branch}")
    making: BranchPush | None = None
    async for row in rows:
        kind = row["activity_type"]
        if making and (kind, row["before"]) != ("branch_deletion", making.after):
            break
        at, account = instant(row["timestamp"]), rest_account(row["actor"])
        push = BranchPush(row["id"], at, account, row["before"], row["after"])
        making = push._replace(before=None) if kind == "branch_creation" else None
        if kind not in ("branch_creation", "branch_deletion"):
            yield push
    if making:
        yield making
