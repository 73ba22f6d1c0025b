"""This process as a writer."""

from contracts.card import Card


class Presence:
    def stamped(self, card: Card) -> Card:
        return card

    def notice(self, card: Card | None) -> None:
        pass
