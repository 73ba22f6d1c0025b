"""Alertmanager's webhook format, version 4, as signals."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from contracts.core.base import Model
from contracts.core.text import one_line
from contracts.signals.model import Incoming, Status

SOURCE = "alertmanager"


class _Sent(Model):
    model_config = ConfigDict(extra="ignore", alias_generator=to_camel)


class Alert(_Sent):
    status: Status
    labels: dict[str, str]
    annotations: dict[str, str] | None = None
    starts_at: str = Field(max_length=64)
    fingerprint: str = Field(min_length=1, max_length=64)
    generator_url: str = Field(default="", alias="generatorURL")

    def signal(self, repo: str, group: str) -> Incoming:
        """An alert that fires again has a new start, and so is a new signal."""
        notes = self.annotations or {}
        title = ": ".join(filter(None, (self.labels.get("alertname"), notes.get("summary"))))
        facts = [*sorted(notes.items()), *sorted(self.labels.items()), ("since", self.starts_at)]
        linkable = re.fullmatch(r"https?://[!-~]{1,1990}", self.generator_url)
        return Incoming(
            repo=repo,
            source=SOURCE,
            id=f"{self.fingerprint} {self.starts_at}",
            status=self.status,
            title=one_line(title) or "Alert",
            body="\n".join(f"{name}: {value}" for name, value in facts),
            group=group,
            url=self.generator_url if linkable else None,
        )


class Notification(_Sent):
    group_key: str
    common_labels: dict[str, str] | None = None
    alerts: tuple[Alert, ...] = Field(min_length=1)

    def signals(self, repo: str) -> tuple[Incoming, ...]:
        group = hashlib.sha256(self.group_key.encode(errors="replace")).hexdigest()[:32]
        return tuple(alert.signal(repo, group) for alert in self.alerts)


def outlived(fired: Iterable[str], resolved: Iterable[str]) -> list[str]:
    """The ids, given in the order in which they fired, that another start of their alert has ended.

    Alertmanager holds one start for each alert, and sends no `resolved` for one that it replaced.
    """
    starts = _starts(fired)
    current = {alert: id for id, (alert, _) in starts.items()}
    ended = dict(sorted(_starts(resolved).values()))
    return [
        id
        for id, (alert, start) in starts.items()
        if id != current[alert] or start < ended.get(alert, start)
    ]


def _starts(ids: Iterable[str]) -> dict[str, tuple[str, float]]:
    """Anyone can send a signal under this source's name, with an id of another form."""
    starts = {}
    for id in ids:
        alert, _, start = id.partition(" ")
        with suppress(ValueError, OverflowError):
            if re.fullmatch("[0-9a-f]{16}", alert):
                starts[id] = alert, datetime.fromisoformat(start).timestamp()
    return starts
