"""Which labels have one of our names and another meaning.

GitHub does not say who made a label. The list of labels alone decides, so that the App, `audit`
and `open-work` agree, and a restart changes nothing.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from contracts.policy.model import Policy
from contracts.policy.sections import Prefixes
from contracts.snapshot import Snapshot
from contracts.workflow.events import Event, LabelChanged
from contracts.workflow.labels import Family, Kind, Label, State, read_label
from handlers.workflow.label_colours import appearance

ONE_SITTING = timedelta(days=1)

_USUAL = Prefixes()
_OUR_SENSE = {
    Kind.REQUEST: re.compile(r"question|answer|operator|\bagents?\b"),
    Kind.SIGNAL: re.compile(r"monitor|alert"),
    Kind.REPORT: re.compile(r"\bstall"),
}
"""Everyday words, which repositories use for feature requests, bug reports and more."""
_A_TAXONOMY = re.compile(r"type:\s*(?:bug|feature|enhancement)", re.IGNORECASE)
_A_MILESTONE = re.compile(
    r"release|major|minor|patch|version|milestone|sprint|iteration|quarter|v?\d+(?:\.[\dx]+)+|v\d+"
)
_READY_FOR_MORE = re.compile(
    r"\b(?:to|for) (?:be )?(?:merg|deploy|releas|ship|review|qa|test|prod)"
)


class Listed(NamedTuple):
    """A label as the repository lists it."""

    name: str
    description: str = ""
    colour: str = ""
    created_at: datetime | None = None


def foreign_labels(listed: Sequence[Listed], prefixes: Prefixes) -> frozenset[str]:
    """Their names in lower case. A name that the policy chose is meant for Wakeline."""
    named = [(it, label) for it in listed if (label := read_label(it.name, prefixes))]
    made = (it.created_at for it, label in named if it.description == appearance(label)[1])
    arrival = min(filter(None, made), default=None)
    return frozenset(
        it.name.lower()
        for it, label in named
        if label.name(prefixes) == label.name(_USUAL)
        and not _was_made_for_us(it, label, arrival)
        and _means_something_else(it, label, listed)
    )


def made_by_us(listed: Sequence[Listed], prefixes: Prefixes) -> list[str]:
    """Their names. The App also uses labels that others made, and those are not its to delete."""
    named = ((it, label) for it in listed if (label := read_label(it.name, prefixes)))
    return [it.name for it, label in named if _looks_like_ours(it, label)]


def _looks_like_ours(it: Listed, label: Label) -> bool:
    return (it.colour.lower(), it.description) == appearance(label)


def _was_made_for_us(it: Listed, label: Label, arrival: datetime | None) -> bool:
    """`arrival` is when the App made its first label. People may reword the ones it made."""
    colour, description = appearance(label)
    if it.description == description or "wakeline" in it.description.lower():
        return True
    came_later = arrival and it.created_at and it.created_at > arrival
    return bool(came_later) and (not it.description or it.colour.lower() == colour)


def _means_something_else(it: Listed, label: Label, listed: Sequence[Listed]) -> bool:
    about, respelt = it.description.lower(), it.name != label.name(_USUAL)
    match label:
        case Label(Family.STALLED):
            return True
        case Label(Family.TYPE, kind) if sense := _OUR_SENSE.get(Kind(kind)):
            return not sense.search(about) if about else respelt or _is_in_a_taxonomy(it, listed)
        case Label(Family.TYPE):
            return False
        case Label(Family.STATE, State.READY) if _READY_FOR_MORE.search(about):
            return True
        case Label(Family.NEXT, owner) if _A_MILESTONE.fullmatch(owner):
            return bool(about) or respelt
    ours = _stems(f"{label.value} {appearance(label)[1]}")
    return respelt and bool(about) and not ours & _stems(about)


def _is_in_a_taxonomy(it: Listed, listed: Sequence[Listed]) -> bool:
    made = (other.created_at for other in listed if _A_TAXONOMY.match(other.name))
    return any(at and it.created_at and abs(at - it.created_at) < ONE_SITTING for at in made)


def _stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"[a-z]{4,}", text.lower())}


def without_labels(snapshot: Snapshot, foreign: frozenset[str], policy: Policy) -> Snapshot:
    """The item as the workflow sees it. Routes and `ignore.labels` still see every label."""
    if not foreign:
        return snapshot
    hidden = hidden_labels(foreign, policy)
    events = without_changes_of(hidden, snapshot.timeline.events)
    return replace(
        snapshot,
        labels={name: id for name, id in snapshot.labels.items() if name.lower() not in hidden},
        timeline=replace(snapshot.timeline, events=events),
        taken_labels=foreign,
    )


def hidden_labels(foreign: frozenset[str], policy: Policy) -> set[str]:
    return {name for name in foreign if not policy.ignores([name])}


def without_changes_of(names: set[str], events: Sequence[Event]) -> tuple[Event, ...]:
    return tuple(e for e in events if not (isinstance(e, LabelChanged) and e.name.lower() in names))
