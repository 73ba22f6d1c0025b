"""The list as a coding agent may be shown it."""

from contracts.openwork.model import OpenItem, OpenWork

_NO_DECISION = ("open-work own ", "wakeline claim ")


def for_an_agent(work: OpenWork) -> OpenWork:
    """With no actor it has a person's list, but may not merge, approve or answer for them."""
    if work.of_an_agent:
        return work
    return work.evolve(items=tuple(_left_to(work.actor, item) for item in work.items))


def _left_to(person: str | None, item: OpenItem) -> OpenItem:
    is_their_move = item.due and "turn" in item.reasons
    if item.command.startswith(_NO_DECISION) if item.command else not is_their_move:
        return item
    return item.evolve(command=None, action="", overdue_at=None, left_to=person)
