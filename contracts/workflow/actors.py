"""Who acts. An account is a lower-case login, ending in `[bot]` for an App."""

from typing import Literal, NamedTuple

OPERATOR = "operator"

Permission = Literal["admin", "write", "read", "none", "missing", "hidden"]
"""`missing` means that there is no such account; `hidden`, that the token may not see roles."""
WRITE_ACCESS = ("admin", "write")
NO_WRITE_ACCESS = ("read", "none", "missing")

Standing = Literal["person", "outsider", "agent", "lane", "team", "operator", "unknown"]
"""What sort of thing a next owner is."""
PEOPLE = ("person", "outsider", "team", "operator")
AGENTS = ("agent", "lane")


def is_bot(account: str) -> bool:
    return account.endswith("[bot]")


class Actor(NamedTuple):
    """Who stands behind an account's action.

    `undeclared` is a shared account that gave no `as=`; `bot` is one that the policy omits.
    """

    name: str
    account: str
    kind: Literal["person", "agent", "undeclared", "bot"]
    shared: bool = False
    session: str | None = None
    vouched: bool = False
    """A person who acted from outside GitHub, and so does not have the item before them."""

    def saw_turn_go_to(self, owner: str | None) -> bool:
        """Whether the turn is their own, and they need not be told."""
        return self.name == owner and not self.vouched
