"""What a rule may ask about a team such as `acme/core`.

A card is as public as its repository and keeps every answer, so no answer lists the members.
"""

from collections.abc import Collection
from typing import Literal

from pydantic import JsonValue

from contracts.workflow.facts import Fact

Access = Literal["write", "read", "nobody", "hidden"]
"""The most that any member may do. `hidden` is a team that cannot be read, or does not exist."""

MEMBER = Fact[bool]("member", bool)
"""About `TEAM LOGIN`. Child teams' members count, and a hidden team has none."""
TEAM = Fact[Access]("team", Access)
"""About `TEAM`, followed by any accounts to leave out."""

NO_TEAMS: dict[str, JsonValue] = {MEMBER.name: False, TEAM.name: "hidden"}
"""The answers where no team can be read."""


def access_among(members: Collection[str] | None, writers: Collection[str]) -> Access:
    if not members:
        return "hidden" if members is None else "nobody"
    return "write" if any(login in writers for login in members) else "read"
