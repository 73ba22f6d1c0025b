"""A signal in words: its issue, the comments of those that join or end, and the card's line."""

import re
from urllib.parse import quote

from contracts.core.text import as_code, fenced, moment, plain
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.signals.model import LONGEST_BODY, LONGEST_NAME, Incoming
from contracts.snapshot import Snapshot


def details(record: Record, snapshot: Snapshot, policy: Policy) -> list[str]:
    if (signal := record.signal) is None:
        return []
    count = f"{signal.count} signals" if signal.count > 1 else "Signal"
    status = (
        f"resolved {moment(signal.resolved_at, policy.zone)}" if signal.resolved_at else "firing"
    )
    return [f"{count} from {as_code(signal.source)}: {status}"]


def issue_text(signal: Incoming) -> str:
    """It holds a brief, so that it can be claimed as it stands."""
    source = as_code(signal.source)
    return (
        f"### Goal\n\nFind the cause of this signal from {source}, and deal with it.\n\n"
        f"{_described(signal)}\n\n"
        f"### Acceptance\n\nThe cause is named here, and {source} no longer reports it."
    )


def news_text(signal: Incoming) -> str:
    if signal.resolved:
        return f"Resolved: {_named(signal)}"
    return f"Also firing: {_described(signal)}"


def _described(signal: Incoming) -> str:
    link = f" ([details]({_address(signal.url)}))" if signal.url else ""
    heading = _named(signal) + link
    return f"{heading}\n\n{fenced(signal.body, LONGEST_BODY)}" if signal.body.strip() else heading


def _named(signal: Incoming) -> str:
    return f"{plain(signal.title)} {as_code(signal.id, LONGEST_NAME)}".lstrip()


def _address(url: str) -> str:
    return re.sub(r"[^\w%/:?#&=+,;.~-]+", lambda odd: quote(odd[0]), url, flags=re.ASCII)
