"""Whose installations are served. Anyone can install a public App."""

from collections.abc import Collection

from bot.github.nodes import Node

ADVICE = "If it is yours, add it to WAKELINE_ACCOUNTS."


class Accounts:
    """They go by id, so one that is renamed stays served, and whoever takes its name is not."""

    def __init__(self, app: Node, listed: Collection[str]) -> None:
        self._owner, self._listed = app["owner"], listed
        self._ids: dict[str, int] = {}

    def serves(self, installation: Node) -> bool:
        account = installation["account"]
        if not account or _is_enterprise(account):  # An enterprise has no repositories itself.
            return False
        if _is_enterprise(self._owner):  # Only its own organisations can install its App.
            return True
        if (login := account_of(installation)) in self._listed:
            self._ids.setdefault(login, account["id"])
        return account["id"] in (self._owner["id"], *self._ids.values())


def account_of(installation: Node) -> str:
    account = installation["account"] or {}
    return str(account.get("login") or account.get("slug", "")).lower()


def not_served(installation: Node) -> str:
    return f"The App is installed on `{account_of(installation)}`, but does not serve that account."


def _is_enterprise(account: Node) -> bool:
    return "login" not in account or account.get("type") == "Enterprise"
