"""`wakeline replay`. It needs no network."""

import json
from collections.abc import Iterator
from datetime import tzinfo
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.arguments import JsonOption
from bot.cli.policy import read_policy
from bot.ledger.replays import Change, Failure, Replays, replay_paths
from bot.terminal.exits import FOUND_OR_REFUSED
from contracts.core.text import moment, one_line
from contracts.policy.model import Policy
from handlers.history.what_if import Step
from handlers.views.cause import cause_of
from handlers.views.plain_text import readable


def replay(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Exports, folders of .jsonl files, or - for stdin."),
    ],
    policy_file: Annotated[
        Path | None,
        typer.Option("--policy", metavar="FILE", help="Show what this policy would have changed."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run exported ledgers through the rules again, offline. Exit with 1 at the first divergence or
    damaged line, and if `--policy` changes anything or leaves it undetermined. Where another
    release's rules differ from today's, that is listed and is no failure."""
    policy = read_policy(policy_file) if policy_file else None
    replays = replay_paths(files, policy)
    if as_json:
        typer.echo(json.dumps({"passed": replays.passed} | replays.model_dump(mode="json")))
    else:
        typer.echo(readable("\n".join(_lines(replays, policy))))
    if not replays.passed:
        raise typer.Exit(FOUND_OR_REFUSED)


def _lines(replays: Replays, policy: Policy | None) -> Iterator[str]:
    yield from (f"{note.item}: {note.text}" for note in replays.notes)
    if replays.failure:
        yield from _failure(replays.failure, "diverges")
        return
    counts = f"Items: {replays.items:,}. Entries: {replays.entries:,}."
    # CI compares what `--policy` prints with an accepted copy, which an upgrade must not outdate.
    if (others := replays.other_rules) and not policy:
        yield from (line for each in others for line in _failure(each, "ran under other rules"))
        yield f"No damage. {counts} Today's rules would differ at {len(others):,}."
    else:
        yield f"Replayed as recorded. {counts}"
    if policy:
        yield from _comparison(replays, policy.zone)


def _failure(failure: Failure, verdict: str) -> Iterator[str]:
    where = f"{failure.file}, line {failure.line}:"
    yield f"{where} {failure.item} {verdict}." if failure.item else f"{where} {failure.problem}"
    if entry := failure.entry:
        by = f" by {entry.event.account}" if entry.event.account else ""
        yield f"  Entry {entry.seq}, {entry.event.at.isoformat()}: {cause_of(entry.event)}{by}"
        yield from [f"  {entry.event.url}"] if entry.event.url else []
    if failure.item:
        yield f"  {failure.problem}"
    for mismatch in failure.mismatches:
        yield f"  {mismatch['field']}"
        for side in ("recorded", "replayed"):
            yield f"    {side}: {one_line(json.dumps(mismatch[side], ensure_ascii=False), 1000)}"


def _comparison(replays: Replays, zone: tzinfo) -> Iterator[str]:
    for (file, item), changes in groupby(replays.changes, lambda each: (each.file, each.item)):
        yield f"\n{item} ({file})"
        yield from (line for change in changes for line in _change(change, zone))
    for remark in replays.undetermined:
        yield f"\n{remark.item} ({remark.file})\n  undetermined: {remark.text}"
    if replays.passed:
        yield "The policy changes nothing."
    else:
        yield f"\nChanges: {len(replays.changes):,}." + (
            f" Items undetermined: {len(replays.undetermined):,}." * bool(replays.undetermined)
        )


def _change(change: Change, zone: tzinfo) -> Iterator[str]:
    was, would_be = change.was, change.would_be
    step = was or would_be
    assert step is not None
    yield f"  {step.cause}"
    yield f"    recorded: {_step(was, would_be, zone)}"
    yield f"    would be: {_step(would_be, was, zone)}"


def _step(step: Step | None, other: Step | None, zone: tzinfo) -> str:
    if step is None:
        return "nothing"
    said = f"{moment(step.at, zone)}: {'Refused. ' * step.refused}{step.reason}"
    if other is None or (other.at, other.reason) != (step.at, step.reason):
        return said
    unlike = {name: value for name, value in step.change.items() if other.change.get(name) != value}
    return f"{said} {one_line(json.dumps(unlike, ensure_ascii=False), 400)}"
