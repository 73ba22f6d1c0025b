"""`wakeline signal`, the sender that monitors run: an outbox, and a sender that empties it."""
