"""What a watching `open-work` has yet to tell of: each turn and each offer counts once."""

from datetime import datetime

from contracts.openwork.model import OpenItem, OpenWork


class News:
    def __init__(self) -> None:
        self._told: dict[str, datetime | None] = {}
        """By item, when the wake that was told of began."""

    def untold(self, work: OpenWork) -> list[OpenItem]:
        """An item that left and came back is news again. One that was out of sight has not left."""
        wanted = {it.item: it for it in work.items if it.due or it.status == "claimable"}
        unsure = self._told.keys() - {it.item for it in work.items} if work.unreachable else ()
        self._told = {it: at for it, at in self._told.items() if it in wanted or it in unsure}
        fresh = (it for it in wanted.values() if (it.item, it.since) not in self._told.items())
        return [item.evolve(new=True) for item in fresh]

    def told(self, item: OpenItem) -> None:
        self._told[item.item] = item.since
