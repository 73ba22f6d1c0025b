"""The person behind a request. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass

from contracts.notifications.acts import Verb
from contracts.notifications.sign_ins import Grant
from contracts.workflow.actors import WRITE_ACCESS, Permission

CANNOT_APPROVE = "To approve, sign in with your answer token or by a link from the Telegram bot."


def may_approve(grant: Grant) -> bool:
    return grant.proof != "machine"


@dataclass(frozen=True)
class Viewer:
    login: str
    may_approve: bool
    roles: Mapping[str, Permission]
    """By name, the repositories that the person may see, and no others."""
    lacks: tuple[str, ...] = ()
    """A sentence for each part of their work that cannot be shown now."""

    def sees(self, repo: str) -> bool:
        return repo.lower() in self.roles

    def writes(self, repo: str) -> bool:
        """Without write access, the rules take a command only from whoever has the turn."""
        return self.roles.get(repo.lower()) in WRITE_ACCESS

    def refusal(self, verb: Verb, repo: str) -> str | None:
        """What the session rules out. The relay then asks GitHub afresh, and tries the rules."""
        if not self.sees(repo):
            return "There is no such item."
        return CANNOT_APPROVE if verb == "approve" and not self.may_approve else None
