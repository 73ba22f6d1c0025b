"""An agent or a lane that the policy has renamed keeps its turns, claims, runs and verdicts."""

from collections.abc import Callable
from typing import Any

from contracts.core.base import Model
from contracts.core.text import as_code
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.workflow.actors import OPERATOR, is_bot
from contracts.workflow.facts import RENAMES
from handlers.core.actors import standing_of
from handlers.core.context import Context
from handlers.core.rule import Outcome

NAMES = frozenset(
    {"owner", "actor", "lane", "agent", "agents", "by", "maker", "holder", "holders", "asker"}
    | {"former_holders", "declined", "passed_over", "taken_from", "returns_to", "unassigned"}
    | {"asked", "invited", "rests"}
)
"""The fields, at any depth of a record, that hold actors' names: alone, in a tuple or as keys."""


def follow_renames(record: Record, ctx: Context) -> Outcome | None:
    """Only a reader that has found renames supplies the fact."""
    if RENAMES.name not in ctx.facts:
        return None
    strangers = unlisted(record, ctx.policy)
    renames = {old: new for old, new in ctx.fact(RENAMES).items() if old in strangers}
    spoke = {verdict.by for verdict in record.review.verdicts} if record.review else set()
    renames = _one_verdict_each(renames, spoke)
    if not renames:
        return None
    renamed: Record = _mapped(record, lambda name: renames.get(name, name))
    if record.owner in renames:
        is_agent = renamed.owner in ctx.policy.actors
        renamed = renamed.evolve(standing="agent" if is_agent else "lane")
    told = (f"{as_code(old)} is now called {as_code(new)}." for old, new in sorted(renames.items()))
    return Outcome(renamed, " ".join(told))


def name_today(name: str, ctx: Context) -> str:
    """For a label that was put on after the rename. A person of that name keeps it."""
    if RENAMES.name not in ctx.facts or standing_of(name, ctx) not in ("unknown", "outsider"):
        return name
    return ctx.fact(RENAMES).get(name, name)


def _one_verdict_each(renames: dict[str, str], spoke: set[str]) -> dict[str, str]:
    """Two agents that were merged must not leave one with two approvals."""
    heirs = [renames.get(name, name) for name in spoke]
    return {old: new for old, new in renames.items() if old not in spoke or heirs.count(new) == 1}


def unlisted(record: Record, policy: Policy) -> set[str]:
    """The names in it that may once have been an agent's or a lane's."""
    names: set[str] = set()

    def note(name: str) -> str:
        names.add(name)
        return name

    _mapped(record, note)
    people = {record.owner} if record.standing == "person" else set()
    return {name for name in names - people if is_unlisted(name, policy)}


def is_unlisted(name: str, policy: Policy) -> bool:
    is_known = name == OPERATOR or name in policy.operators or policy.is_agent_or_lane(name)
    return not (is_known or is_bot(name))


def _mapped(value: Any, rename: Callable[[str], str], is_name: bool = False) -> Any:
    match value:
        case str() if is_name:
            return rename(value)
        case dict() if is_name:
            return {rename(name): each for name, each in value.items()}
        case tuple() if type(value) is tuple:
            return tuple(_mapped(each, rename, is_name) for each in value)
        case Model():
            fields = value.__dict__
            new = {key: _mapped(it, rename, key in NAMES) for key, it in fields.items() if it}
            changes = {key: it for key, it in new.items() if it != fields[key]}
            return value.evolve(**changes) if changes else value
    return value
