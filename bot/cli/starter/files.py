"""The files that `wakeline init` writes."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tzlocal import get_localzone_name

from bot.cli.starter.answers import Answers, Approval
from contracts.core.base import InputError
from contracts.policy.model import POLICY_PATH, Policy
from contracts.policy.parser import PolicyError, parse_policy
from contracts.policy.schema import schema_text
from contracts.snapshot import CHECK_NAME
from contracts.workflow.labels import Family, Kind, Label, State

RULESET_PATH = ".github/wakeline-ruleset.json"
LANE = "agents"
READY = Label(Family.STATE, State.READY)
FORMS = tuple(Label(Family.TYPE, kind) for kind in (Kind.TASK, Kind.DECISION))
_HERE = Path(__file__).parent


def policy_text(answers: Answers | None, app_id: int | None) -> str:
    """With no answers, every setting is there and commented out."""
    if answers is None:
        text = (_HERE / "wakeline.yml").read_text("utf-8")
        return text.replace("# app_id: 12345", f"app_id: {app_id}") if app_id else text
    text = "".join(f"{line}\n" for line in _policy_lines(answers, app_id))
    try:
        parse_policy(text)
    except PolicyError as error:
        raise InputError(f"{error.problems[0].message} {error.problems[0].fix}") from None
    return text


def _policy_lines(answers: Answers, app_id: int | None) -> Iterator[str]:
    yield "# yaml-language-server: $schema=wakeline.schema.json"
    yield "# `wakeline policy check` says what this means. It counts on the default branch."
    yield "version: 1"
    if app_id:
        yield f"app_id: {app_id}"
    if zone := _local_zone():
        yield f"timezone: {zone}"
    yield f"operators: {_listed([answers.me, *answers.teammates])}"
    if answers.agents:
        yield "actors:"
        for name, account in answers.agents.items():
            yield f"  {_scalar(name)}: {{accounts: {_listed([account])}, lanes: [{LANE}]}}"
        yield "routes:"
        yield f'  - {{labels: ["{READY.name(Policy().labels)}"], next: {LANE}}}'
    if answers.approval == Approval.ATTESTED:
        yield "review: {self: attested}"


def _local_zone() -> str | None:
    """A machine may have none, or one such as `TZ=CET-1` that has no IANA name."""
    try:
        return Policy(timezone=get_localzone_name() or "").timezone
    except (LookupError, ValueError):
        return None


def _listed(names: Iterable[str]) -> str:
    return f"[{', '.join(map(_scalar, names))}]"


def _scalar(name: str) -> str:
    return name if re.fullmatch(r"[a-z][\w-]*", name) else json.dumps(name)


def files(policy: str, in_force: Policy, app_id: int | None) -> dict[str, str]:
    """Each text, by its path."""
    texts = {POLICY_PATH: policy, ".github/wakeline.schema.json": schema_text()}
    for label in FORMS:
        form = (_HERE / f"{label.value}.yml").read_text("utf-8")
        name = json.dumps(label.name(in_force.labels))
        texts[f".github/ISSUE_TEMPLATE/{label.value}.yml"] = form.replace("$label", name)
    if app_id:
        texts[RULESET_PATH] = json.dumps(ruleset(app_id), indent=2) + "\n"
    return texts


def ruleset(app_id: int) -> dict[str, object]:
    """Without `integration_id`, anyone with write access could post a check of the same name."""
    checks = {
        "required_status_checks": [{"context": CHECK_NAME, "integration_id": app_id}],
        "strict_required_status_checks_policy": False,
    }
    return {
        "name": "Wakeline",
        "target": "branch",
        "enforcement": "active",
        "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}},
        "bypass_actors": [],
        "rules": [{"type": "required_status_checks", "parameters": checks}],
    }


def write(path: Path, text: str, force: bool) -> str:
    if path.exists() and not force:
        return f"kept   {path} (--force replaces it)"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w" if force else "x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}).") from None
    return f"wrote  {path}"
