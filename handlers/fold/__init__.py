"""Running every feature's rules over an item's events."""
