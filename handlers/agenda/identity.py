"""One actor, as one repository's policy sees it."""

from collections.abc import Collection, Mapping
from datetime import datetime
from functools import cached_property

from contracts.core.refs import ItemRef
from contracts.policy.model import Policy
from contracts.record import Subject
from contracts.workflow.actors import OPERATOR, Actor, Permission
from contracts.workflow.commands import CommandLine
from contracts.workflow.events import Commanded
from contracts.workflow.facts import PERMISSION
from contracts.workflow.teams import MEMBER
from handlers.core.actors import actor_of, acts_for, can_write
from handlers.core.context import Context


def account_for(name: str | None, viewer: str, policy: Policy) -> str:
    """The account that `name` acts through. With no name, the token's own."""
    if agent := policy.actors.get(name or ""):
        return viewer if viewer in agent.accounts else agent.accounts[0]
    return name or viewer


def as_event(line: CommandLine, account: str, at: datetime) -> Commanded:
    """A command that nobody has posted, to ask the App's rules about."""
    return Commanded(kind="command", id="unsent", comment="", at=at, account=account, line=line)


class Identity:
    """`teams` are those that the account is known to be in. It acts for no other."""

    def __init__(
        self,
        name: str | None,
        account: str,
        permission: Permission,
        policy: Policy,
        now: datetime,
        teams: Collection[str] = (),
    ) -> None:
        nothing = Subject(ref=ItemRef("", 0), created_at=now)
        self._facts: dict[str, object] = {PERMISSION.question(account): permission}
        self._ctx = Context(nothing, policy, now, self._facts, "watching")
        self._account, self._teams = account, set[str]()
        self.learn_teams({team: team in teams for team in (*policy.operator_teams, *teams)})
        self.policy, self.exists = policy, permission != "missing"
        signed = CommandLine(name="help", options={"as": name or account})
        actor = actor_of(as_event(signed, account, now), self._ctx)
        assert actor is not None
        self.actor: Actor = actor

    def learn_teams(self, is_in: Mapping[str, bool]) -> None:
        self._facts |= {MEMBER.question(f"{it} {self._account}"): is_in[it] for it in is_in}
        self._teams |= {team for team in is_in if is_in[team]}

    def acts_for(self, owner: str | None) -> bool:
        if owner and self.policy.is_team(owner) and owner not in self._teams:
            return False
        return acts_for(self.actor, owner, self._ctx)

    @cached_property
    def is_operator(self) -> bool:
        return self.acts_for(OPERATOR)

    @property
    def can_write(self) -> bool:
        return can_write(self.actor, self._ctx)

    @property
    def owners(self) -> list[str]:
        """The names under which a turn can be this actor's."""
        names = {self.actor.name, OPERATOR, *self.policy.lanes, *self._teams}
        return sorted(filter(self.acts_for, names))

    @property
    def has_the_account(self) -> bool:
        """What only names a shared account falls to its person and its coordinators."""
        agent = self.policy.actors.get(self.actor.name)
        return not self.actor.shared or agent is None or agent.role == "coordinator"

    @property
    def may_merge(self) -> bool:
        return self.is_operator or self.actor.name in self.policy.merge.by

    def command(self, program: str, verb: str, item: str, rest: str = "") -> str:
        """An agent's names it, or on a person's token it would be that person's."""
        as_name = (
            f"--as {self.actor.name}" if self.actor.kind == "agent" or self.actor.shared else ""
        )
        return " ".join(filter(None, (program, verb, item, rest, as_name)))
