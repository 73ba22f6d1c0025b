"""The inbox: what needs a person, an item's story, the trends, and acting in place."""
