"""Searching issues and pull requests."""

import shlex
from collections.abc import Callable

from bot.sandbox import listing
from bot.sandbox.access import Caller
from bot.sandbox.errors import Json, Refusal
from bot.sandbox.graph.fields import resolves
from bot.sandbox.graph.paging import Ordered
from bot.sandbox.model import Account, Item, PullRequest

MOST_RESULTS = 1000
PLACES = ("repo", "org", "user")  # several of these widen a search; all other terms narrow it


def _is(item: Item, value: str) -> bool:
    kind = "pr" if isinstance(item, PullRequest) else "issue"
    draft = "draft" if isinstance(item, PullRequest) and item.is_draft else kind
    return value in (kind, draft, item.state.lower(), "closed" if item.closed else "open")


def _is_requested(item: Item, login: str) -> bool:
    requested = item.requested if isinstance(item, PullRequest) else []
    return any(isinstance(each, Account) and each.login.lower() == login for each in requested)


QUALIFIERS: dict[str, Callable[[Item, str], bool]] = {
    "is": _is,
    "type": _is,
    "state": _is,
    "author": listing.is_by,
    "assignee": listing.is_assigned,
    "review-requested": _is_requested,
    "repo": lambda item, name: item.repo.name_with_owner.lower() == name,
    "org": lambda item, login: item.repo.owner.login.lower() == login,
    "user": lambda item, login: item.repo.owner.login.lower() == login,
    "label": lambda item, names: any(it.name.lower() in names.split(",") for it in item.labels),
    "archived": lambda item, value: item.repo.is_archived == (value == "true"),
    "sort": lambda _item, _order: True,
}


@resolves("Query", "search")
def search(caller: Caller, _: Json, query: str, type: str) -> Ordered:
    terms = _terms(query.lower().replace(":@me", f":{caller.account.login.lower()}"))
    places = [term for term in terms if term.partition(":")[0] in PLACES]
    visible = [it for repo in caller.world.repos if caller.sees(repo) for it in repo.items.values()]
    hits = [
        item
        for item in caller.world.listed(visible)
        if (not places or any(_matches(item, place) for place in places))
        and all(_matches(item, term) for term in terms if term not in places)
    ]
    order = next((term[5:] for term in terms if term.startswith("sort:")), "created")
    key = listing.ORDERS.get(order.partition("-")[0], listing.ORDERS["created"])
    descending = not order.endswith("-asc")
    return Ordered(sorted(hits, key=key, reverse=descending)[:MOST_RESULTS], key, descending)


def _terms(query: str) -> list[str]:
    """With no OR, the brackets that `gh` puts around keywords change nothing."""
    lexer = shlex.shlex(query, posix=True)
    lexer.whitespace_split, lexer.quotes, lexer.commenters = True, '"', ""
    try:
        return [term for term in lexer if term not in ("(", ")")]
    except ValueError:
        raise Refusal(422, "The search query has an unclosed quote") from None


def _matches(item: Item, term: str) -> bool:
    if term.startswith("-"):
        return not _matches(item, term.lstrip("-"))
    qualifier, _, value = term.partition(":")
    if qualifier not in QUALIFIERS or not value:
        return term in f"{item.title}\n{item.body}".lower()
    login = f"{value[4:]}[bot]" if value.startswith("app/") and qualifier == "author" else value
    return QUALIFIERS[qualifier](item, login)
