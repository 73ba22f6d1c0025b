"""Every field that is stored anywhere, one a line."""

import re
import sys
from enum import Enum
from typing import Literal, get_args, get_origin

from pydantic import BaseModel

import handlers.fold.rulebook  # noqa: F401  It imports every module that defines a fact.
from bot.cli.signals.outbox import KeptSignal, Letter
from contracts.adoption.model import MergedFile
from contracts.core.markers import Relay, Said
from contracts.ledger.card import Card, Page
from contracts.ledger.export import AnyLine
from contracts.notifications.model import CodedReply, Delivery, Notification, ReplyReceipt
from contracts.notifications.relays import RelayedCommand
from contracts.openwork.model import Tracked
from contracts.report.model import ReportState
from contracts.requests.model import Opening, RelayedAnswer, RequestJob
from contracts.signals.model import Note
from contracts.workflow.facts import Fact

MARKERS = {
    "card": Card,
    "page": Page,
    "report": ReportState,
    "said": Said,
    "relay": Relay,
    "tracker": Tracked,
}
DATA = (MergedFile, CodedReply, Delivery, Notification, ReplyReceipt)
DATA += (Opening, RequestJob, RelayedAnswer, RelayedCommand, Note)
"""Of jobs and relays."""
REQUIRED = " (required)"


def schema():
    lines = set()
    for root in (*MARKERS.values(), *DATA, AnyLine, Letter):
        _spelt(root, lines)
    for name, module in list(sys.modules.items()):
        facts = vars(module).values() if name.startswith("contracts.") else ()
        for fact in (fact for fact in facts if isinstance(fact, Fact)):
            lines.add(f"fact {fact.name}: {_spelt(fact.answer, lines)}")
    return "".join(f"{line}\n" for line in sorted(lines))


def _spelt(kind, lines):
    """The type in words. The fields of the models in it are added to `lines`."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        if kind is KeptSignal:  # The same fields, read more kindly.
            kind = kind.__base__
        for name, field in kind.model_fields.items():
            is_recursive = kind in get_args(field.annotation)
            spelt = f"tuple[{kind.__name__}]" if is_recursive else _spelt(field.annotation, lines)
            lines.add(f"{kind.__name__}.{name}: {spelt}{_default(field)}")
        return kind.__name__
    if isinstance(kind, type) and issubclass(kind, Enum):
        return " | ".join(sorted(repr(member.value) for member in kind))
    if get_origin(kind) is Literal:
        return " | ".join(sorted(map(repr, get_args(kind))))
    parts = getattr(kind, "__args__", ())
    if get_origin(kind) in (tuple, dict):
        return f"{kind.__name__}[{', '.join(_spelt(part, lines) for part in parts)}]"
    if parts:
        return " | ".join(sorted(_spelt(part, lines) for part in parts))
    return {...: "...", type(None): "None"}.get(kind) or kind.__name__


def _default(field):
    """Defaults are left out of what is stored, so another default would change old records."""
    if field.is_required():
        return REQUIRED
    default = field.get_default(call_default_factory=True)
    if isinstance(default, BaseModel):
        return f" = {type(default).__name__}()"
    return f" = {default.value if isinstance(default, Enum) else default!r}"


def fields_of(text):
    """Each field's default, or that it is required."""
    found = re.findall(r"(?m)^(\w+\.\w+): .*?( = .*| \(required\))$", text)
    return set(found)
