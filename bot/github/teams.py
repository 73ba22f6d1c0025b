"""Who is in an organisation's teams."""

from cachetools import TTLCache

from bot.github.http.errors import Forbidden, NotFound
from bot.github.http.gateway import Gateway
from bot.github.people import TRUSTED_FOR

Members = tuple[str, ...] | None


class Teams:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._members: TTLCache[str, Members] = TTLCache(
            200, TRUSTED_FOR, lambda: gateway.now().timestamp()
        )

    async def members(self, team: str) -> Members:
        """With those of its child teams. None without `members: read`, or with no such team."""
        try:
            return self._members[team]
        except KeyError:
            members = self._members[team] = await self._list(team)
            return members

    async def _list(self, team: str) -> Members:
        org, _, slug = team.partition("/")
        users = self._gateway.pages(
            "/orgs/{org}/teams/{team_slug}/members", org=org, team_slug=slug
        )
        try:
            return tuple(sorted([user["login"].lower() async for user in users]))
        except (Forbidden, NotFound):
            return None
