"""The issue in the home repository that holds an outside item's disposition."""

from collections.abc import Iterable
from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from contracts.core.base import InputError
from contracts.core.markers import marked, read_marker
from contracts.core.text import as_code, one_line
from contracts.openwork.model import TRACKER_LABEL, Outside, Tracked
from contracts.times.when import split_when
from contracts.workflow.commands import CommandLine
from contracts.workflow.labels import State
from handlers.workflow.lifecycle import read_close

FORMAT = 1
WITHHELD = "(withheld: the source is private)"
_ROLE = "Its next owner and wake are kept here. `open-work` closes this when the source closes."


def tracker_for(source: Outside, *, discreet: bool) -> dict[str, object]:
    """The address is in a code span, so that the source's timeline shows no cross-reference."""
    title = one_line(f"{source.name}: {source.title}")
    text = f"Tracks {as_code(source.url, 500)}."
    if discreet:
        title, text = "A private item", "Tracks a private item, which `open-work` can name."
    marker = Tracked(version=FORMAT, system=source.system, id=source.id)
    body = marked(f"{text} {_ROLE}", "tracker", marker)
    return {"title": title, "body": body, "labels": [TRACKER_LABEL]}


def tracker_of(body: str | None, labels: Iterable[str]) -> Tracked | None:
    """Anyone can type a marker, but only someone trusted can put on the label."""
    marker = read_marker(body or "")
    if marker is None or marker.kind != "tracker" or TRACKER_LABEL not in map(str.lower, labels):
        return None
    try:
        return Tracked.model_validate_json(marker.json)
    except ValidationError:
        return None


def without_private_text(
    line: CommandLine, home: str, zone: ZoneInfo, now: datetime
) -> CommandLine:
    """Words about a private item are as private as its title. Only the wake and the end stay."""
    text, line = line.wake_and_note(), line.evolve(after_wake=0)
    if line.name == "park":
        when, _ = split_when(text, written_at=now, zone=zone, repo=home)
        options = {key: value for key, value in line.options.items() if key != "wake"}
        if isinstance(when, datetime):
            return line.evolve(text=f"{when:%Y-%m-%d %H:%M} UTC", options=options)
        if isinstance(when, str):
            return line.evolve(text=when, options=options)
        if any(ref.repo != home for ref in when):
            raise InputError(f"Its tracker is public, so it can wait only for items in {home}.")
        return line.evolve(text=" ".join(map(str, when)), options=options)
    state, _ = read_close(line.text)
    end = f"{state} " if line.name == "close" and state != State.CANCELLED else ""
    return line.evolve(text=f"{end}{WITHHELD}")
