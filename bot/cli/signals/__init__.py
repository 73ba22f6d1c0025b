"""`wakeline signal`, the sender that monitors run: an outbox, and a courier that empties it."""
