"""Objects that GitHub keeps from a caller: a null in their place, and a FORBIDDEN error."""

from typing import Any

from bot.sandbox.access import Caller
from bot.sandbox.model import Item, Node, Repository


def shown(caller: Caller, field: str, value: Any) -> Any:
    """The value of a `Type.field`. A refusal stands for whatever is hidden in it."""
    if isinstance(value, list) and not _hides(caller, field):
        return [shown(caller, "", each) for each in value]
    is_hidden = value is not None and (_hides(caller, field) or _is_hidden(caller, value))
    return caller.forbidden() if is_hidden else value


def linked(caller: Caller, items: list[Any]) -> list[Any]:
    """Linked items in repositories that the caller cannot see are left out, or else hidden."""
    if _hides(caller, "unseen"):
        return items
    return [item for item in items if caller.sees(item.repo)]


def _is_hidden(caller: Caller, value: Any) -> bool:
    if not isinstance(value, Node):
        return False
    repo = value.repo if isinstance(value, Item) else value
    is_unseen = isinstance(repo, Repository) and not caller.sees(repo)
    return _hides(caller, value.typename) or (is_unseen and _hides(caller, "unseen"))


def _hides(caller: Caller, what: str) -> bool:
    settings = caller.world.faults.settings
    is_meant = settings.hidden_from in ("everyone", caller.account.login)
    return what in settings.hidden and (
        is_meant or (settings.hidden_from == "app" and bool(caller.token))
    )
