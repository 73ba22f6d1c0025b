"""A repository's labels, and putting them on items."""

import re

from bot.sandbox import shapes
from bot.sandbox.access import Caller
from bot.sandbox.actions import timeline
from bot.sandbox.errors import Invalid, Json
from bot.sandbox.events import emit, emit_item
from bot.sandbox.model import Item, Label, Repository

LONGEST_NAME = 50
LONGEST_DESCRIPTION = 100
MOST_PER_ITEM = 100


def create(
    caller: Caller, repo: Repository, name: str, color: str = "ededed", about: str | None = None
) -> Label:
    _must_manage(caller, repo)
    _validate(name, color, about, taken=name.lower() in repo.labels)
    caller.creates_content()
    label = caller.world.add(Label(repo=repo, name=name, color=color, description=about))
    repo.labels[name.lower()] = label
    _announce(caller, label, "created")
    return label


def named(caller: Caller, repo: Repository, names: list[str]) -> list[Label]:
    """REST creates the labels that are missing."""
    return [repo.labels.get(name.lower()) or create(caller, repo, name) for name in names]


def edit(caller: Caller, label: Label, name: str, color: str, about: str | None) -> None:
    labels = label.repo.labels
    _must_manage(caller, label.repo)
    _validate(name, color, about, taken=labels.get(name.lower(), label) is not label)
    changes = {"name": {"from": label.name}} if name != label.name else {}
    labels[name.lower()] = labels.pop(label.name.lower())
    label.name, label.color, label.description = name, color, about
    _announce(caller, label, "edited", changes=changes)


def delete(caller: Caller, label: Label) -> None:
    _must_manage(caller, label.repo)
    del label.repo.labels[label.name.lower()], caller.world.nodes[label.node_id]
    for item in label.repo.items.values():
        item.labels.pop(label, None)
        timeline.erase(item, "label", [label])
    _announce(caller, label, "deleted")


def add(caller: Caller, item: Item, labels: list[Label]) -> None:
    caller.must_write(item.repo, item.scope, "triage")
    if any(label.repo is not item.repo for label in labels):
        raise Invalid("Label", "labels", "Labels must belong to the same repository")
    if len({*item.labels, *labels}) > MOST_PER_ITEM:
        raise Invalid("Issue", "labels", f"Issues cannot have more than {MOST_PER_ITEM} labels")
    for label in labels:
        if label not in item.labels:
            item.labels[label] = caller.now
            timeline.record(caller, item, "LabeledEvent", label=label)
            emit_item(caller, item, "labeled", label=shapes.label(label))


def remove(caller: Caller, item: Item, labels: list[Label]) -> None:
    caller.must_write(item.repo, item.scope, "triage")
    for label in labels:
        if item.labels.pop(label, None):
            timeline.record(caller, item, "UnlabeledEvent", label=label)
            emit_item(caller, item, "unlabeled", label=shapes.label(label))


def replace(caller: Caller, item: Item, labels: list[Label]) -> None:
    remove(caller, item, [label for label in item.labels if label not in labels])
    add(caller, item, labels)


def _must_manage(caller: Caller, repo: Repository) -> None:
    caller.must_write(repo, "issues" if caller.may_write(repo, "issues") else "pull_requests")


def _validate(name: str, color: str, about: str | None, *, taken: bool) -> None:
    if taken:
        raise Invalid("Label", "name", "Name has already been taken", "already_exists")
    if not name.strip() or len(name) > LONGEST_NAME:
        raise Invalid("Label", "name", f"name must be 1 to {LONGEST_NAME} characters", "invalid")
    if not re.fullmatch("[0-9a-fA-F]{6}", color):
        raise Invalid("Label", "color", "color is invalid", "invalid")
    if len(about or "") > LONGEST_DESCRIPTION:
        reason = f"description is too long (maximum is {LONGEST_DESCRIPTION} characters)"
        raise Invalid("Label", "description", reason)


def _announce(caller: Caller, label: Label, action: str, **details: Json) -> None:
    emit(caller, f"label.{action}", label.repo, lambda: {"label": shapes.label(label), **details})
