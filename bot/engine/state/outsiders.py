"""Who is an outsider, for sharing out the budget. Authority never rests on it."""

from cachetools import TLRUCache, TTLCache

from bot.reading.repository import Repository
from contracts.workflow.actors import NO_WRITE_ACCESS, is_bot

ON_TRUST = 3
"""Webhooks that an unknown account may cause before it is worth a request to ask about it."""
MOST_ACCOUNTS = 20_000
OUTSIDER_FOR, INSIDER_FOR = 300, 86_400
"""Seconds. Someone just given access must not wait long."""

Account = tuple[int, str]


def lacks_access(permission: object) -> bool:
    return permission in NO_WRITE_ACCESS


def _expiry(_: Account, is_outsider: bool, now: float) -> float:
    return now + (OUTSIDER_FOR if is_outsider else INSIDER_FOR)


class Outsiders:
    def __init__(self, app_login: str | None) -> None:
        self._app_login = app_login
        self._known: TLRUCache[Account, bool] = TLRUCache(MOST_ACCOUNTS, _expiry)
        self._trusted: TTLCache[Account, int] = TTLCache(MOST_ACCOUNTS, 3600)

    def is_outsider(self, repo: Repository, login: str) -> bool | None:
        """None if it is not known."""
        policy = repo.policy
        if login == self._app_login or login in policy.operators or policy.agents_on(login):
            return False
        return is_bot(login) or self._known.get((repo.id, login))

    def takes_on_trust(self, repo: Repository, login: str) -> bool:
        count = self._trusted[repo.id, login] = self._trusted.get((repo.id, login), 0) + 1
        return count <= ON_TRUST

    def learn(self, repo: Repository, login: str, permission: object) -> None:
        self._known[repo.id, login] = lacks_access(permission)

    async def look_up(self, repo: Repository, login: str) -> None:
        if self.is_outsider(repo, login) is None:
            self.learn(repo, login, await repo.people.permission(repo.name, login))
