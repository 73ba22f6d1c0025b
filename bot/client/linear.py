"""Reading Linear. Nothing is ever written there."""

from collections.abc import Sequence
from typing import Any

import aiohttp
from pydantic import Field, HttpUrl, SecretStr

from bot.config.environment import EnvSettings
from bot.github.http.authorization import authorized
from contracts.core.text import one_line
from contracts.openwork.model import Outside

TIMEOUT = aiohttp.ClientTimeout(total=10)
"""Short enough to leave a hook time for GitHub."""
ENDED = ["completed", "canceled", "duplicate"]
MINE = {"assignee": {"isMe": {"eq": True}}, "state": {"type": {"nin": ENDED}}}

_FIELDS = "id identifier title url archivedAt state { type }"
ISSUE = f"query Issue($id: String!) {{ issue(id: $id) {{ {_FIELDS} }} }}"
ISSUES = f"""
query Issues($filter: IssueFilter, $archived: Boolean, $after: String) {{
  issues(filter: $filter, includeArchived: $archived, first: 250, after: $after) {{
    pageInfo {{ hasNextPage endCursor }}
    nodes {{ {_FIELDS} }}
  }}
}}"""


class LinearSettings(EnvSettings):
    linear_key: SecretStr | None = Field(
        default=None,
        validation_alias="LINEAR_API_KEY",
        description="A personal API key, with which `open-work` lists your Linear issues.",
    )
    linear_url: HttpUrl = Field(
        default=HttpUrl("https://api.linear.app/graphql"),
        description="The address of Linear's GraphQL API.",
    )


class LinearError(Exception):
    """One printable line, without the key."""


class Linear:
    def __init__(self, settings: LinearSettings) -> None:
        settings.require_trusted("linear_url", "LINEAR_API_KEY")
        if not settings.linear_key:
            settings.say_unused("LINEAR_API_KEY")
        self._url = str(settings.linear_url)
        self._key = settings.linear_key.get_secret_value().strip() if settings.linear_key else ""

    @property
    def configured(self) -> bool:
        return bool(self._key)

    async def assigned(self) -> list[Outside]:
        return await self._issues({"filter": MINE})

    async def by_ids(self, ids: Sequence[str]) -> list[Outside]:
        return await self._issues({"filter": with_ids(ids), "archived": True})

    async def named(self, identifier: str) -> Outside:
        return _outside((await self._query(ISSUE, {"id": identifier}))["issue"])

    async def _issues(self, variables: dict[str, Any]) -> list[Outside]:
        found: list[Outside] = []
        while True:
            page = (await self._query(ISSUES, variables))["issues"]
            found += map(_outside, page["nodes"])
            if not page["pageInfo"]["hasNextPage"]:
                return found
            variables = variables | {"after": page["pageInfo"]["endCursor"]}

    async def _query(self, query: str, variables: dict[str, Any]) -> Any:
        status, body = await self._post({"query": query, "variables": variables})
        match body:
            case {"errors": [{"message": str(message)}, *_]}:
                raise LinearError(f"Linear refused: {one_line(message.replace(self._key, '…'))}")
            case {"data": dict(data)} if status == 200:
                return data
        raise LinearError(f"Linear answered {status}, with no data.")

    async def _post(self, payload: dict[str, Any]) -> tuple[int, Any]:
        try:
            async with (
                aiohttp.ClientSession(timeout=TIMEOUT, trust_env=True) as session,
                session.post(
                    self._url,
                    json=payload,
                    middlewares=[authorized(self._key)],
                    allow_redirects=False,
                ) as reply,
            ):
                is_json = reply.content_type.endswith("json")
                return reply.status, await reply.json(content_type=None) if is_json else None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise LinearError(f"Linear did not answer ({type(error).__name__}).") from None


def with_ids(ids: Sequence[str]) -> dict[str, Any]:
    return {"id": {"in": ids}}


def _outside(issue: dict[str, Any]) -> Outside:
    return Outside(
        system="linear",
        id=issue["id"],
        name=issue["identifier"],
        title=issue["title"],
        url=issue["url"],
        private=True,
        open=issue["state"]["type"] not in ENDED and not issue["archivedAt"],
        reason="assigned",
    )
