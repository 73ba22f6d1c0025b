"""Reading a GraphQL connection to its end."""

from collections.abc import Awaitable, Callable

from bot.github.nodes import Node, nodes


async def all_nodes(
    first: Node, page_after: Callable[[str], Awaitable[Node | None]]
) -> list[Node] | None:
    """None if a page is not there, as when the item that holds the list was deleted meanwhile."""
    found, page = nodes(first), first
    while page["pageInfo"]["hasNextPage"]:
        if (following := await page_after(page["pageInfo"]["endCursor"])) is None:
            return None
        found, page = found + nodes(following), following
    return found
