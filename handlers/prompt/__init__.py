"""The prompt: all that an agent needs to go on with an item."""
